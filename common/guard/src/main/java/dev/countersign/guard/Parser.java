package dev.countersign.guard;

import com.dylibso.chicory.runtime.ChicoryInterruptedException;
import com.dylibso.chicory.wasm.ChicoryException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.countersign.rules.Limits;
import dev.countersign.rules.Problem;
import dev.countersign.rules.Refusal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's own grammar, behind a small pool of instances that are made when first needed. */
final class Parser {
  /** One level of SQL takes up to twelve levels of JSON. */
  private static final ObjectMapper TREES =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNestingDepth(12 * Limits.NESTING).build())
              .build());

  private static final long LARGE_STACK_BYTES = 16 << 20;

  private final Semaphore turns =
      new Semaphore(Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors())), true);
  private final Deque<WasmParser> idle = new ConcurrentLinkedDeque<>();

  /** The statements in the text. */
  List<Node> parse(String sql) {
    WasmParser.Result result = run(sql.getBytes(StandardCharsets.UTF_8));
    String error = result.error();
    if (error != null) {
      if (error.startsWith("memory exhausted") || error.startsWith("out of memory")) {
        throw Refusals.tooDeep();
      }
      Problem problem = Refusals.syntax(error);
      throw new Refusal(result.position() > 0 ? problem.at(result.position()) : problem);
    }
    try {
      List<Node> statements = new ArrayList<>();
      TREES
          .readTree(result.tree())
          .path("stmts")
          .forEach(each -> statements.add(Node.of(each.path("stmt"))));
      return statements;
    } catch (StreamConstraintsException e) {
      throw Refusals.tooDeep();
    } catch (IOException e) {
      throw new Refusal(Refusals.syntax("An escape in the statement is not valid UTF-8"));
    }
  }

  private WasmParser.Result run(byte[] sql) {
    turns.acquireUninterruptibly();
    try {
      WasmParser parser = Objects.requireNonNullElseGet(idle.pollFirst(), WasmParser::new);
      WasmParser.Result result = parseIfShallow(parser, sql);
      if (result == null) {
        return parseOnLargeStack(sql);
      }
      if (parser.isWorthKeeping()) {
        idle.addFirst(parser);
      }
      return result;
    } finally {
      turns.release();
    }
  }

  /** After null, the parser must not be used again. */
  private static WasmParser.@Nullable Result parseIfShallow(WasmParser parser, byte[] sql) {
    try {
      return parser.parse(sql);
    } catch (ChicoryInterruptedException e) {
      // The process is stopping, which says nothing about the statement.
      throw e;
    } catch (ChicoryException | StackOverflowError e) {
      return null;
    }
  }

  /**
   * How deep a caller's stack lets the parser go changes as the JVM compiles it, and the answer to
   * a statement must not.
   */
  private static WasmParser.Result parseOnLargeStack(byte[] sql) {
    WasmParser.Result result =
        CompletableFuture.supplyAsync(
                () -> parseIfShallow(new WasmParser(), sql),
                work -> new Thread(null, work, "deep-parser", LARGE_STACK_BYTES).start())
            .join();
    if (result == null) {
      throw Refusals.tooDeep();
    }
    return result;
  }
}
