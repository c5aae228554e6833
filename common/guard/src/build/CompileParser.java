import com.dylibso.chicory.compiler.InterpreterFallback;
import com.dylibso.chicory.compiler.internal.Compiler;
import com.dylibso.chicory.wasm.Parser;
import com.dylibso.chicory.wasm.WasmModule;
import com.dylibso.chicory.wasm.types.FunctionBody;
import com.dylibso.chicory.wasm.types.FunctionType;
import com.dylibso.chicory.wasm.types.SectionId;
import com.dylibso.chicory.wasm.types.ValType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Compiles libpg-query to JVM classes, and writes beside them the module without its code, which
 * holds the grammar's tables.
 */
public final class CompileParser {
  private static final int TOO_LARGE_BYTES = 60_000;
  private static final int HEADER_BYTES = 8;

  private final byte[] wasm;
  private final Map<Integer, byte[]> sections = new LinkedHashMap<>();
  private final List<byte[]> bodies = new ArrayList<>();

  private CompileParser(byte[] wasm) {
    this.wasm = wasm;
    ByteBuffer in = ByteBuffer.wrap(wasm).position(HEADER_BYTES);
    while (in.hasRemaining()) {
      sections.put((int) in.get(), sized(in));
    }
    ByteBuffer code = ByteBuffer.wrap(sections.get(SectionId.CODE));
    for (int count = unsigned(code); count > 0; count--) {
      bodies.add(sized(code));
    }
  }

  public static void main(String[] arguments) throws IOException {
    CompileParser parser = new CompileParser(Files.readAllBytes(Path.of(arguments[0])));
    Path classes = Path.of(arguments[1]);
    parser.splitLargeFunctions();
    Map<String, byte[]> compiled =
        Compiler.builder(Parser.parse(parser.module(parser.bodies)))
            .withClassName("dev.countersign.guard.wasm.PgQuery")
            .withInterpreterFallback(InterpreterFallback.FAIL)
            .withMaxFunctionsPerClass(32)
            .build()
            .compile()
            .classBytes();
    for (Map.Entry<String, byte[]> each : compiled.entrySet()) {
      Files.write(classes.resolve(each.getKey().replace('.', '/') + ".class"), each.getValue());
    }
    byte[] empty = new Code().unsigned(0).op(Code.UNREACHABLE).op(Code.END).toByteArray();
    Files.write(
        classes.resolve("dev/countersign/guard/wasm/data.wasm"),
        parser.module(Collections.nCopies(parser.bodies.size(), empty)));
  }

  private void splitLargeFunctions() {
    WasmModule module = Parser.parse(wasm);
    int partType =
        Arrays.asList(module.typeSection().types())
            .indexOf(FunctionType.of(List.of(ValType.I32), List.of(ValType.I32)));
    int globals = module.globalSection().globalCount();
    for (int i = 0; i < module.codeSection().functionBodyCount(); i++) {
      if (bodies.get(i).length < TOO_LARGE_BYTES) {
        continue;
      }
      FunctionType type = module.functionSection().getFunctionType(i, module.typeSection());
      FunctionBody body = module.codeSection().getFunctionBody(i);
      List<Integer> locals =
          Stream.concat(type.params().stream(), body.localTypes().stream())
              .map(ValType::opcode)
              .toList();
      List<byte[]> parts =
          new Splitter(locals, type.params().size(), !type.returns().isEmpty(), globals)
              .split(
                  wasm, body.instructions(), module.importSection().importCount() + bodies.size());
      bodies.set(i, parts.get(0));
      for (byte[] part : parts.subList(1, parts.size())) {
        bodies.add(part);
        append(SectionId.FUNCTION, new Code().unsigned(partType));
      }
      for (int valueType : Stream.concat(locals.stream(), Stream.of(Code.I32, Code.I32)).toList()) {
        append(SectionId.GLOBAL, new Code().op(valueType).op(1).zero(valueType).op(Code.END));
        globals++;
      }
    }
  }

  private void append(int section, Code entry) {
    ByteBuffer old = ByteBuffer.wrap(sections.get(section));
    Code longer = new Code().unsigned(unsigned(old) + 1);
    longer.write(old.array(), old.position(), old.remaining());
    sections.put(section, longer.add(entry.toByteArray()).toByteArray());
  }

  private byte[] module(List<byte[]> functions) {
    Code code = new Code().unsigned(functions.size());
    functions.forEach(code::sized);
    Code module = new Code().add(Arrays.copyOf(wasm, HEADER_BYTES));
    sections.forEach(
        (id, bytes) -> module.op(id).sized(id == SectionId.CODE ? code.toByteArray() : bytes));
    return module.toByteArray();
  }

  private static byte[] sized(ByteBuffer in) {
    byte[] bytes = new byte[unsigned(in)];
    in.get(bytes);
    return bytes;
  }

  private static int unsigned(ByteBuffer in) {
    int next = in.get();
    return next >= 0 ? next : next & 0x7f | unsigned(in) << 7;
  }
}
