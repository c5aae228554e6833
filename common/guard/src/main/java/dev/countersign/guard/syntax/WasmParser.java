package dev.countersign.guard.syntax;

import com.dylibso.chicory.runtime.ByteArrayMemory;
import com.dylibso.chicory.runtime.ExportFunction;
import com.dylibso.chicory.runtime.HostFunction;
import com.dylibso.chicory.runtime.ImportValues;
import com.dylibso.chicory.runtime.Instance;
import com.dylibso.chicory.runtime.Machine;
import com.dylibso.chicory.runtime.Memory;
import com.dylibso.chicory.runtime.WasmFunctionHandle;
import com.dylibso.chicory.wasm.ChicoryException;
import com.dylibso.chicory.wasm.WasmModule;
import com.dylibso.chicory.wasm.types.FunctionImport;
import com.dylibso.chicory.wasm.types.MemoryLimits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One instance of libpg-query, PostgreSQL's parser built with Emscripten. It serves one thread at a
 * time. The one-letter names are those that the package's {@code libpg-query.js} maps.
 */
final class WasmParser {
  private static final WasmModule MODULE = module();
  private static final int INITIAL_PAGES = 576;
  private static final int WORTH_KEEPING_PAGES = 1024;
  private static final int MAX_PAGES = 4096;
  private static final int STACK_POINTER = 0;
  private static final Set<String> TRAMPOLINES =
      Set.of("a", "b", "d", "e", "f", "g", "h", "i", "j", "k", "l", "n", "y");

  /** A tree as JSON, or an error and its position in code points from 1. */
  record Result(byte[] tree, @Nullable String error, int position) {}

  private static final class LongJump extends RuntimeException {
    private static final long serialVersionUID = 1L;

    LongJump() {
      super(null, null, false, false);
    }
  }

  private final Memory memory;
  private final ExportFunction malloc;
  private final ExportFunction free;
  private final ExportFunction parse;
  private final ExportFunction freeResult;
  private final ExportFunction parseFunction;
  private final ExportFunction freeString;

  WasmParser() {
    ImportValues.Builder imports = ImportValues.builder();
    MODULE.importSection().stream()
        .map(FunctionImport.class::cast)
        .forEach(
            each ->
                imports.addFunction(
                    new HostFunction(
                        each.module(),
                        each.name(),
                        MODULE.typeSection().getType(each.typeIndex()),
                        host(each.name()))));
    Instance instance =
        Instance.builder(MODULE)
            .withImportValues(imports.build())
            .withMemoryLimits(new MemoryLimits(INITIAL_PAGES, MAX_PAGES))
            .withMemoryFactory(ByteArrayMemory::new)
            .withMachineFactory(WasmParser::machine)
            .build();
    instance.export("A").apply();
    memory = instance.memory();
    malloc = instance.export("C");
    free = instance.export("E");
    parse = instance.export("F");
    freeResult = instance.export("G");
    parseFunction = instance.export("H");
    freeString = instance.export("N");
  }

  /** After a {@link ChicoryException} the instance must not be used again. */
  Result parse(byte[] sql) {
    int input = copyIn(sql);
    int output = allocated(parse.apply(input));
    int error = memory.readInt(output + 8);
    Result result =
        error == 0
            ? new Result(string(memory.readInt(output)), null, 0)
            : new Result(
                new byte[0],
                new String(string(memory.readInt(error)), StandardCharsets.UTF_8),
                memory.readInt(error + 16));
    freeResult.apply(output);
    free.apply(input);
    return result;
  }

  /** Parses the body of a CREATE FUNCTION statement in PL/pgSQL. Its errors have no position. */
  Result parseFunction(byte[] definition) {
    int input = copyIn(definition);
    int output = allocated(parseFunction.apply(input));
    byte[] answer = string(output);
    freeString.apply(output);
    free.apply(input);
    return answer.length > 0 && answer[0] == '{'
        ? new Result(answer, null, 0)
        : new Result(new byte[0], new String(answer, StandardCharsets.UTF_8), 0);
  }

  /** WebAssembly memory never shrinks, so an instance that grew large is better dropped. */
  boolean isWorthKeeping() {
    return memory.pages() <= WORTH_KEEPING_PAGES;
  }

  private int copyIn(byte[] text) {
    int address = allocated(malloc.apply(text.length + 1L));
    memory.write(address, text);
    memory.writeByte(address + text.length, (byte) 0);
    return address;
  }

  private byte[] string(int address) {
    int end = address;
    while (memory.read(end) != 0) {
      end++;
    }
    return memory.readBytes(address, end - address);
  }

  private static int allocated(long[] pointer) {
    if (pointer[0] == 0) {
      throw new ChicoryException("The parser is out of memory");
    }
    return (int) pointer[0];
  }

  private static WasmFunctionHandle host(String name) {
    if (TRAMPOLINES.contains(name)) {
      return WasmParser::invoke;
    }
    return switch (name) {
      case "q" -> WasmParser::growHeap;
      case "p" ->
          (instance, arguments) -> {
            throw new LongJump();
          };
      default ->
          (instance, arguments) -> {
            throw new ChicoryException("The parser tried to exit or to use a file");
          };
    };
  }

  /** Emscripten's setjmp: a call through the table that notes a longjmp instead of unwinding. */
  private static long[] invoke(Instance instance, long... arguments) {
    long stack = instance.global(STACK_POINTER).getValue();
    int function = instance.table(0).requiredRef((int) arguments[0]);
    try {
      return instance
          .getMachine()
          .call(function, Arrays.copyOfRange(arguments, 1, arguments.length));
    } catch (LongJump jump) {
      instance.global(STACK_POINTER).setValue(stack);
      instance.export("P").apply(1, 0);
      return new long[] {0};
    }
  }

  private static long[] growHeap(Instance instance, long... arguments) {
    int pages = instance.memory().pages();
    int wanted = (int) (Integer.toUnsignedLong((int) arguments[0]) / Memory.PAGE_SIZE) + 1;
    int next = Math.max(wanted, Math.min(MAX_PAGES, pages + pages / 4));
    return new long[] {instance.memory().grow(next - pages) < 0 ? 0 : 1};
  }

  private static Machine machine(Instance instance) {
    try {
      return Class.forName("dev.countersign.guard.wasm.PgQuery")
          .asSubclass(Machine.class)
          .getConstructor(Instance.class)
          .newInstance(instance);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("The SQL parser is missing: build with Maven", e);
    }
  }

  private static WasmModule module() {
    try (InputStream in =
        WasmParser.class.getResourceAsStream("/dev/countersign/guard/wasm/data.wasm")) {
      return com.dylibso.chicory.wasm.Parser.parse(
          Objects.requireNonNull(in, "The SQL parser is missing: build with Maven"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
