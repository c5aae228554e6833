package dev.countersign.sandbox;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.binding.SessionFacts;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    ROW_BYTES,
    BYTES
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

  /** One firing of a capture trigger. */
  record Capture(long table, int depth, @Nullable String before, @Nullable String after) {}

  private @Nullable Obstacle obstacle;
  private @Nullable StatementReport report;
  private @Nullable SessionFacts session;
  @Nullable Excess excess;
  final Map<Long, Table> tables;
  final List<Capture> captures = new ArrayList<>();

  private SandboxResult(Map<Long, Table> tables) {
    this.tables = tables;
  }

  /**
   * One for each run. The reports come first, then what holds for all runs, then each run's
   * captures.
   */
  static List<SandboxResult> read(ResultSet rows) throws SQLException {
    Map<Long, Table> tables = new HashMap<>();
    List<SandboxResult> runs = new ArrayList<>();
    int capturing = 0;
    while (rows.next()) {
      String a = rows.getString(4);
      switch (rows.getString(1)) {
        case "change" -> {
          if (rows.getLong(2) == END_OF_RUN) {
            capturing++;
          } else {
            runs.get(capturing)
                .addCapture(
                    rows.getString(6),
                    new Capture(rows.getLong(2), rows.getInt(3), a, rows.getString(5)));
          }
        }
        case "table" ->
            runs.get(0)
                .addTable(
                    rows.getLong(2), rows.getLong(3), a, rows.getString(5), rows.getString(6));
        case "report" -> {
          SandboxResult run = new SandboxResult(tables);
          run.report = StatementReport.read(a);
          run.session = session(rows.getString(5).split(" ", 4), rows.getString(6).split(" ", 2));
          runs.add(run);
        }
        case "excess" -> runs.forEach(run -> run.excess = Coded.of(Excess.class, a));
        case "stopped" -> {
          runs.add(new SandboxResult(tables));
          runs.get(0).obstacle = Coded.of(Obstacle.class, a);
        }
        default -> throw new IllegalStateException("unknown finding " + rows.getString(1));
      }
    }
    return runs;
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
        connection[3]);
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
