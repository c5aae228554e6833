package dev.countersign.sandbox;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.RunLimits;
import dev.countersign.model.binding.Draws;
import dev.countersign.model.binding.SessionFacts;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** What countersign_state.measure found, before any of it is judged. */
public final class SandboxResult {
  private static final long END_OF_RUN = 0;
  private static final TypeReference<List<String>> NAMES = new TypeReference<>() {};

  /** Why a commit did not start. */
  public enum Obstacle implements Coded {
    /** It is no longer approved, or someone else is at work on it. */
    TAKEN,
    DIVERGED,
    EXPIRED,
    REVOKED,
    FROZEN,
    POLICY_CHANGED
  }

  /** A bound that the captured rows passed. */
  enum Excess implements Coded {
    ROWS,
    BYTES,
    MEMORY,
    DRAWS
  }

  /** Why a table's writes cannot be trusted to have been seen. */
  enum Fault implements Coded {
    UNWATCHED,
    ALTERED,
    /** It has a deferred trigger, which in a group fires early for all but the first member. */
    DEFERS
  }

  /** A table that was locked for writing. {@code trigger} is the one whose captures count. */
  record Table(
      long oid, long root, List<String> columns, @Nullable String trigger, @Nullable Fault fault) {}

  /** One firing of a capture trigger. The images stay in UTF-8, as the driver holds them. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Capture(long table, int depth, byte @Nullable [] before, byte @Nullable [] after) {}

  private @Nullable Obstacle obstacle;
  private @Nullable StatementReport report;
  private @Nullable SessionFacts session;
  @Nullable Excess excess;
  Draws draws = Draws.NONE;
  final Map<Long, Table> tables;
  final RunLimits sizes;

  /** Emptied as they are parsed, so that a large effect is not held twice. */
  final Queue<Capture> captures = new ArrayDeque<>();

  private SandboxResult(Map<Long, Table> tables, RunLimits sizes) {
    this.tables = tables;
    this.sizes = sizes;
  }

  /**
   * One for each run. The reports come first, then what holds for all runs, then each run's
   * captures.
   */
  static List<SandboxResult> read(ResultSet rows, RunLimits sizes) throws SQLException {
    Map<Long, Table> tables = new HashMap<>();
    List<SandboxResult> runs = new ArrayList<>();
    int capturing = 0;
    while (rows.next()) {
      String kind = rows.getString(1);
      String a = kind.equals("change") ? "" : rows.getString(4);
      switch (kind) {
        case "change" -> {
          if (rows.getLong(2) == END_OF_RUN) {
            capturing++;
          } else {
            runs.get(capturing)
                .addCapture(
                    rows.getString(6),
                    new Capture(
                        rows.getLong(2), rows.getInt(3), rows.getBytes(4), rows.getBytes(5)));
          }
        }
        case "table" ->
            runs.get(0)
                .addTable(
                    rows.getLong(2), rows.getLong(3), a, rows.getString(5), rows.getString(6));
        case "report" -> {
          SandboxResult run = new SandboxResult(tables, sizes);
          run.report = StatementReport.read(a);
          run.session = session(rows.getString(5).split(" ", 5), rows.getString(6).split(" ", 2));
          runs.add(run);
        }
        case "excess" -> {
          Excess excess = Coded.of(Excess.class, a);
          if (excess == Excess.MEMORY && rows.getLong(2) <= sizes.mostMemory()) {
            throw new RunLimits.NeedsMemory(rows.getLong(2));
          }
          runs.forEach(run -> run.excess = excess);
        }
        case "draws" -> runs.get(0).addDraws(a);
        case "stopped" -> {
          runs.add(new SandboxResult(tables, sizes));
          runs.get(0).obstacle = Coded.of(Obstacle.class, a);
        }
        default -> throw new IllegalStateException("unknown finding " + kind);
      }
    }
    return runs;
  }

  private void addDraws(@Nullable String json) {
    if (json != null) {
      draws = Json.read(json, Draws.class);
    } else if (excess == null) {
      excess = Excess.DRAWS;
    }
  }

  /** A table appears once for each mode in which it is locked. */
  private void addTable(
      long oid, long root, String columns, @Nullable String trigger, @Nullable String fault) {
    Table table =
        new Table(
            oid,
            root,
            Json.read(columns, NAMES),
            trigger,
            fault == null ? null : Coded.of(Fault.class, fault));
    tables.merge(
        oid,
        table,
        (known, added) -> known.fault() == Fault.ALTERED || added.fault() == null ? known : added);
  }

  /**
   * A watched table that was later attached as a partition has two triggers; one of them is enough.
   */
  private void addCapture(String trigger, Capture capture) {
    Table table = tables.get(capture.table());
    if (table != null && trigger.equals(table.trigger())) {
      captures.add(capture);
    }
  }

  private static SessionFacts session(String[] connection, String[] times) {
    return new SessionFacts(
        micros(times[0]),
        micros(times[1]),
        Long.parseLong(connection[0]),
        Integer.parseInt(connection[1]),
        Integer.parseInt(connection[2]),
        connection[4],
        connection[3].isEmpty() ? null : connection[3]);
  }

  private static long micros(String epochSeconds) {
    return new BigDecimal(epochSeconds).movePointRight(6).longValue();
  }

  /** If there is one, nothing ran. */
  public @Nullable Obstacle obstacle() {
    return obstacle;
  }

  StatementReport report() {
    return Objects.requireNonNull(report);
  }

  SessionFacts session() {
    return Objects.requireNonNull(session);
  }
}
