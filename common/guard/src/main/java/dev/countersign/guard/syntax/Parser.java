package dev.countersign.guard.syntax;

import com.dylibso.chicory.runtime.ChicoryInterruptedException;
import com.dylibso.chicory.wasm.ChicoryException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.countersign.model.Limits;
import dev.countersign.model.Problem;
import dev.countersign.model.Refusal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's own grammar, behind a small pool of instances that are made when first needed. */
public final class Parser {
  /** One level of SQL takes up to twelve levels of JSON. */
  private static final ObjectMapper TREES =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNestingDepth(12 * Limits.NESTING).build())
              .build());

  private static final long LARGE_STACK_BYTES = 16 << 20;

  private final Semaphore turns;
  private final Deque<WasmParser> idle;
  private final boolean oneByteALetter;

  /** For a database in UTF-8. */
  public Parser() {
    this(
        new Semaphore(Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors())), true),
        new ConcurrentLinkedDeque<>(),
        false);
  }

  private Parser(Semaphore turns, Deque<WasmParser> idle, boolean oneByteALetter) {
    this.turns = turns;
    this.idle = idle;
    this.oneByteALetter = oneByteALetter;
  }

  /** The same pool, for a database whose encoding has one byte for each letter, such as LATIN1. */
  public Parser forSingleByteEncoding() {
    return new Parser(turns, idle, true);
  }

  /** Loads the grammar, so that the first statement does not wait for it. */
  public void warmUp() {
    parse("UPDATE t SET a = f(b) + 1 WHERE c IN (SELECT 'd' FROM e) RETURNING *");
  }

  /** The statements in the text. Throws a {@link Refusal} if it does not parse. */
  public List<Node> parse(String sql) {
    Node tree = statements(sql);
    if (oneByteALetter) {
      LongNames names = new LongNames(sql);
      if (!names.isEmpty()) {
        tree = statements(names.withStandIns());
        names.restore(tree.body());
      }
    }
    return tree.list("stmts").stream().map(each -> each.get("stmt")).toList();
  }

  private Node statements(String sql) {
    byte[] text = sql.getBytes(StandardCharsets.UTF_8);
    return tree(run(parser -> parser.parse(text)));
  }

  /** The PL/pgSQL function that a CREATE FUNCTION statement defines. */
  Node parseFunction(String definition) {
    byte[] text = definition.getBytes(StandardCharsets.UTF_8);
    return tree(run(parser -> parser.parseFunction(text))).list("plpgsql_funcs").get(0);
  }

  private static Node tree(WasmParser.Result result) {
    String error = result.error();
    if (error != null) {
      if (error.startsWith("memory exhausted") || error.startsWith("out of memory")) {
        throw Refusals.tooDeep();
      }
      Problem problem = Refusals.syntax(error);
      throw new Refusal(result.position() > 0 ? problem.at(result.position()) : problem);
    }
    try {
      return new Node("", TREES.readTree(result.tree()));
    } catch (StreamConstraintsException e) {
      throw Refusals.tooDeep();
    } catch (IOException e) {
      throw new Refusal(Refusals.syntax("An escape in the statement is not valid UTF-8"));
    }
  }

  private WasmParser.Result run(Function<WasmParser, WasmParser.Result> call) {
    turns.acquireUninterruptibly();
    try {
      WasmParser parser = Objects.requireNonNullElseGet(idle.pollFirst(), WasmParser::new);
      WasmParser.Result result = parseIfShallow(parser, call);
      if (result == null) {
        return parseOnLargeStack(call);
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
  private static WasmParser.@Nullable Result parseIfShallow(
      WasmParser parser, Function<WasmParser, WasmParser.Result> call) {
    try {
      return call.apply(parser);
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
  private static WasmParser.Result parseOnLargeStack(Function<WasmParser, WasmParser.Result> call) {
    WasmParser.Result result =
        CompletableFuture.supplyAsync(
                () -> parseIfShallow(new WasmParser(), call),
                work -> new Thread(null, work, "deep-parser", LARGE_STACK_BYTES).start())
            .join();
    if (result == null) {
      throw Refusals.tooDeep();
    }
    return result;
  }
}
