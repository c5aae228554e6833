import com.dylibso.chicory.wasm.types.AnnotatedInstruction;
import com.dylibso.chicory.wasm.types.OpCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Splits a WebAssembly function that is too large for a JVM method, such as Bison's parser loop.
 *
 * <p>Its large blocks become labels between numbered pieces. A run of pieces becomes a function
 * that takes a piece's number and returns the number of the piece to go to next, and the original
 * becomes a loop that calls those functions. Locals cross between them in globals, which hold
 * nothing while a piece runs, so recursion is safe.
 */
final class Splitter {
  private static final int CHUNK_BYTES = 6000;

  /** Where a branch goes: to a piece, or to a small block {@code depth} levels out. */
  private static final class Target {
    int piece = -1;
    int depth = -1;
    boolean takesValue;
  }

  /** An instruction; one that branches has only its opcode in {@code bytes}. */
  private record Step(byte[] bytes, int depth, List<Target> targets) {}

  /** An open large block: where its branches go, and where a false condition goes. */
  private record Frame(Target branch, Target otherwise) {}

  private final List<Integer> locals;
  private final int parameters;
  private final boolean hasResult;
  private final int firstGlobal;
  private final List<List<Step>> pieces = new ArrayList<>(List.of(new ArrayList<>()));

  /** It uses one global for each local from {@code firstGlobal} on, then two for i32 values. */
  Splitter(List<Integer> locals, int parameters, boolean hasResult, int firstGlobal) {
    this.locals = locals;
    this.parameters = parameters;
    this.hasResult = hasResult;
    this.firstGlobal = firstGlobal;
  }

  /** The function's new body, then the bodies of its parts, numbered from {@code firstPart}. */
  List<byte[]> split(byte[] wasm, List<AnnotatedInstruction> code, int firstPart) {
    flatten(wasm, code);
    List<byte[]> bodies = new ArrayList<>();
    List<Integer> ends = new ArrayList<>();
    int from = 0;
    int size = 0;
    for (int i = 0; i < pieces.size(); i++) {
      size +=
          pieces.get(i).stream().mapToInt(step -> step.bytes().length + step.targets().size()).sum()
              + 8;
      if (size > CHUNK_BYTES || i == pieces.size() - 1) {
        bodies.add(part(from, i + 1));
        from = i + 1;
        ends.add(from);
        size = 0;
      }
    }
    bodies.add(0, driver(ends, firstPart));
    return bodies;
  }

  private void flatten(byte[] wasm, List<AnnotatedInstruction> code) {
    Map<Integer, Integer> sizes = blockSizes(code);
    List<Frame> frames = new ArrayList<>(List.of(new Frame(new Target(), new Target())));
    frames.get(0).branch().takesValue = hasResult;
    int depth = 0;
    for (int i = 0; i < code.size() - 1; i++) {
      AnnotatedInstruction instruction = code.get(i);
      OpCode opcode = instruction.opcode();
      byte[] bytes = Arrays.copyOfRange(wasm, instruction.address(), code.get(i + 1).address());
      if (sizes.getOrDefault(i, 0) > CHUNK_BYTES) {
        frames.add(open(bytes));
      } else if (depth == 0 && opcode == OpCode.ELSE) {
        Frame frame = frames.get(frames.size() - 1);
        branch(Code.BR, 0, List.of(frame.branch()));
        place(frame.otherwise());
      } else if (depth == 0 && opcode == OpCode.END) {
        close(frames.remove(frames.size() - 1));
      } else if (opcode == OpCode.BR || opcode == OpCode.BR_IF || opcode == OpCode.BR_TABLE) {
        List<Target> targets = new ArrayList<>();
        for (long out : instruction.operands()) {
          targets.add(target((int) out, depth, frames));
        }
        branch(bytes[0], depth, targets);
      } else {
        emit(opcode == OpCode.RETURN ? leave() : new Code().add(bytes), depth, List.of());
        depth += sizes.containsKey(i) ? 1 : opcode == OpCode.END ? -1 : 0;
      }
    }
    close(frames.get(0));
    emit(leave(), 0, List.of());
  }

  private static Map<Integer, Integer> blockSizes(List<AnnotatedInstruction> code) {
    Map<Integer, Integer> sizes = new HashMap<>();
    Deque<Integer> open = new ArrayDeque<>();
    for (int i = 0; i < code.size() - 1; i++) {
      OpCode opcode = code.get(i).opcode();
      if (opcode == OpCode.BLOCK || opcode == OpCode.LOOP || opcode == OpCode.IF) {
        open.push(i);
      } else if (opcode == OpCode.END) {
        int start = open.pop();
        sizes.put(start, code.get(i).address() - code.get(start).address());
      }
    }
    return sizes;
  }

  private Frame open(byte[] block) {
    Frame frame = new Frame(new Target(), new Target());
    frame.branch().takesValue = block[0] != Code.LOOP && block[1] != Code.VOID;
    if (block[0] == Code.LOOP) {
      place(frame.branch());
    } else if (block[0] == Code.IF) {
      emit(new Code().op(Code.I32_EQZ).op(Code.BR_IF), 0, List.of(frame.otherwise()));
    }
    return frame;
  }

  private void close(Frame frame) {
    boolean value = frame.branch().takesValue;
    if (value) {
      emit(new Code().op(Code.GLOBAL_SET, valueGlobal()), 0, List.of());
    }
    place(frame.otherwise());
    place(frame.branch());
    if (value) {
      emit(new Code().op(Code.GLOBAL_GET, valueGlobal()), 0, List.of());
    }
  }

  /** A value that a branch carries to a piece is copied to a global, from under any condition. */
  private void branch(int opcode, int depth, List<Target> targets) {
    if (targets.stream().anyMatch(target -> target.takesValue)) {
      Code copy = new Code().op(Code.GLOBAL_SET, valueGlobal()).op(Code.GLOBAL_GET, valueGlobal());
      int condition = valueGlobal() + 1;
      emit(
          opcode == Code.BR
              ? copy
              : new Code()
                  .op(Code.GLOBAL_SET, condition)
                  .add(copy.toByteArray())
                  .op(Code.GLOBAL_GET, condition),
          depth,
          List.of());
    }
    emit(new Code().op(opcode), depth, targets);
  }

  private int valueGlobal() {
    return firstGlobal + locals.size();
  }

  private static Target target(int out, int depth, List<Frame> frames) {
    if (out >= depth) {
      return frames.get(frames.size() - 1 - (out - depth)).branch();
    }
    Target near = new Target();
    near.depth = out;
    return near;
  }

  /** Makes the next instruction the start of a piece, unless the target has a place already. */
  private void place(Target target) {
    if (target.piece < 0) {
      if (!pieces.get(pieces.size() - 1).isEmpty()) {
        pieces.add(new ArrayList<>());
      }
      target.piece = pieces.size() - 1;
    }
  }

  private void emit(Code code, int depth, List<Target> targets) {
    pieces.get(pieces.size() - 1).add(new Step(code.toByteArray(), depth, targets));
  }

  private Code leave() {
    Code code = hasResult ? new Code().op(Code.GLOBAL_SET, valueGlobal()) : new Code();
    return code.constant(-1).op(Code.RETURN);
  }

  /** Local 0 arrives holding the piece's number, which moves to one local past the original's. */
  private byte[] part(int from, int to) {
    int next = locals.size();
    int count = to - from;
    Code code = new Code().unsigned(next);
    locals.subList(1, next).forEach(type -> code.unsigned(1).op(type));
    code.unsigned(1).op(Code.I32).op(Code.LOCAL_GET, 0).op(Code.LOCAL_SET, next);
    IntStream.range(0, next)
        .forEach(i -> code.op(Code.GLOBAL_GET, firstGlobal + i).op(Code.LOCAL_SET, i));
    code.op(Code.BLOCK, Code.VOID).op(Code.LOOP, Code.VOID);
    IntStream.range(0, count).forEach(i -> code.op(Code.BLOCK, Code.VOID));
    code.op(Code.LOCAL_GET, next).constant(from).op(Code.I32_SUB).op(Code.BR_TABLE, count);
    IntStream.range(0, count).forEach(code::unsigned);
    code.unsigned(count + 1);
    for (int i = from; i < to; i++) {
      piece(code.op(Code.END), pieces.get(i), to - 1 - i);
    }
    code.constant(to).op(Code.LOCAL_SET, next).op(Code.END).op(Code.END);
    IntStream.range(0, next)
        .forEach(i -> code.op(Code.LOCAL_GET, i).op(Code.GLOBAL_SET, firstGlobal + i));
    return code.op(Code.LOCAL_GET, next).op(Code.END).toByteArray();
  }

  /** Wraps a piece in one block for each piece that it jumps to; each ends by going there. */
  private void piece(Code code, List<Step> steps, int loopDepth) {
    Map<Integer, Integer> exits = new LinkedHashMap<>();
    steps.stream()
        .flatMap(step -> step.targets().stream())
        .filter(target -> target.depth < 0)
        .forEach(target -> exits.putIfAbsent(target.piece, exits.size()));

    IntStream.rangeClosed(0, exits.size()).forEach(i -> code.op(Code.BLOCK, Code.VOID));
    for (Step step : steps) {
      code.add(step.bytes());
      if (step.bytes()[0] == Code.BR_TABLE) {
        code.unsigned(step.targets().size() - 1);
      }
      for (Target target : step.targets()) {
        code.unsigned(target.depth >= 0 ? target.depth : step.depth() + exits.get(target.piece));
      }
    }
    code.op(Code.BR, exits.size()).op(Code.END);
    exits.forEach(
        (piece, index) ->
            code.constant(piece)
                .op(Code.LOCAL_SET, locals.size())
                .op(Code.BR, exits.size() - index + loopDepth)
                .op(Code.END));
  }

  private byte[] driver(List<Integer> ends, int firstPart) {
    int next = parameters;
    Code code = new Code().unsigned(1).unsigned(1).op(Code.I32);
    for (int i = 0; i < locals.size(); i++) {
      (i < parameters ? code.op(Code.LOCAL_GET, i) : code.zero(locals.get(i)))
          .op(Code.GLOBAL_SET, firstGlobal + i);
    }
    code.op(Code.LOOP, Code.VOID);
    for (int i = 0; i < ends.size(); i++) {
      code.op(Code.LOCAL_GET, next).constant(ends.get(i)).op(Code.I32_LT_U).op(Code.IF, Code.VOID);
      code.op(Code.LOCAL_GET, next).op(Code.CALL, firstPart + i).op(Code.LOCAL_SET, next);
      code.op(Code.BR, 1).op(Code.END);
    }
    code.op(Code.END);
    if (hasResult) {
      code.op(Code.GLOBAL_GET, valueGlobal());
    }
    return code.op(Code.END).toByteArray();
  }
}
