package dev.countersign.sandbox;

import dev.countersign.model.Hashes;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import dev.countersign.store.Installation;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts the capture trigger on the user's tables. A partitioned table's trigger covers its
 * partitions, also later ones. Each trigger has a name of its own, or ATTACH PARTITION would fail.
 */
public final class CaptureTriggers {
  private static final int LOCK_ATTEMPTS = 10;
  private static final int NAME_DIGITS = 12;

  /**
   * A table whose capture trigger is missing, switched off or out of date.
   *
   * @param disabledTrigger its capture trigger, if it has one that is switched off
   * @param outdatedTrigger its capture trigger, if an earlier version made it without the row count
   * @param permitted whether the present user may mend it
   */
  public record Gap(
      QualifiedName table,
      long oid,
      String owner,
      @Nullable String disabledTrigger,
      @Nullable String outdatedTrigger,
      boolean permitted) {
    /** Mends the gap. Run it in a transaction of its own. */
    public String statements() {
      List<String> statements;
      if (outdatedTrigger != null) {
        statements = create(table, Sql.identifier(outdatedTrigger));
      } else if (disabledTrigger != null) {
        statements = List.of(enableAlways(table, Sql.identifier(disabledTrigger)));
      } else {
        statements = watchStatements(table, Long.toString(oid));
      }
      return "SET LOCAL lock_timeout = '300ms';\n" + String.join(";\n", statements) + ";";
    }

    /** What is wrong, as a sentence without its full stop. */
    public String consequence() {
      return outdatedTrigger != null && disabledTrigger == null
          ? table + " has an old capture trigger, so a write far past max_rows is not stopped early"
          : table + " is not watched, so agents cannot write to it";
    }

    public String advice() {
      return consequence()
          + ". Run `countersign sync --database URL` as its owner, "
          + Sql.identifier(owner)
          + ".";
    }
  }

  /** The tables that were newly watched, and a sentence for each that could not be. */
  public record Result(List<QualifiedName> watched, List<String> notes) {}

  private CaptureTriggers() {}

  /**
   * The statements that watch a table. {@code seed} makes the trigger's name unlike any other's.
   */
  public static List<String> watchStatements(QualifiedName table, String seed) {
    String trigger = "countersign_" + Hashes.sha256(table + " " + seed).substring(0, NAME_DIGITS);
    return create(table, trigger);
  }

  private static List<String> create(QualifiedName table, String trigger) {
    String logins = Sql.literal(Installation.LOGIN_PREFIX.replace("_", "\\_") + "%");
    return List.of(
        "CREATE OR REPLACE TRIGGER "
            + trigger
            + " AFTER INSERT OR UPDATE OR DELETE ON "
            + table
            + " FOR EACH ROW WHEN (session_user LIKE "
            + logins
            + " AND countersign.count_write()) EXECUTE FUNCTION countersign.capture()",
        enableAlways(table, trigger));
  }

  private static String enableAlways(QualifiedName table, String trigger) {
    return "ALTER TABLE " + table + " ENABLE ALWAYS TRIGGER " + trigger;
  }

  /** Works before init too, when every table is a gap. */
  public static List<Gap> gaps(Connection connection) throws SQLException {
    return Jdbc.query(
        connection,
        """
        WITH capture AS (
          SELECT t.tgrelid, min(t.tgname) AS name, bool_or(t.tgenabled IN ('O', 'A')) AS live,
                 min(t.tgname) FILTER (WHERE t.tgparentid = 0 AND NOT EXISTS (
                   SELECT FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_proc counter ON counter.oid = d.refobjid
                   WHERE d.classid = t.tableoid AND d.objid = t.oid AND d.refclassid = counter.tableoid
                     AND counter.proname = 'count_write')) AS outdated
          FROM pg_catalog.pg_trigger t JOIN pg_catalog.pg_proc p ON p.oid = t.tgfoid
          JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
          WHERE n.nspname = 'countersign' AND p.proname = 'capture' AND t.tgtype = 29 GROUP BY 1)
        SELECT n.nspname, c.relname, c.oid, pg_catalog.pg_get_userbyid(c.relowner), CASE WHEN NOT t.live THEN t.name END, t.outdated,
               pg_catalog.pg_has_role(c.relowner, 'USAGE') AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')
        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN capture t ON t.tgrelid = c.oid
        WHERE c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND (t.live IS NOT TRUE OR t.outdated IS NOT NULL)
          AND (NOT c.relispartition OR t.name IS NOT NULL)
          AND n.nspname !~ '^pg_'
          AND n.nspname NOT IN ('information_schema', 'countersign', 'countersign_state', 'countersign_replay')
          AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend d
                          WHERE d.classid = 'pg_catalog.pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
        ORDER BY 1, 2
        """,
        row ->
            new Gap(
                new QualifiedName(row.getString(1), row.getString(2)),
                row.getLong(3),
                row.getString(4),
                row.getString(5),
                row.getString(6),
                row.getBoolean(7)));
  }

  /** Locks one table at a time, and never waits long enough to hold up the application. */
  public static Result watchAll(Connection connection) throws SQLException {
    List<QualifiedName> watched = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (Gap gap : gaps(connection)) {
      if (!gap.permitted()) {
        notes.add(gap.advice());
      } else if (mend(connection, gap)) {
        watched.add(gap.table());
      } else {
        notes.add(
            gap.table()
                + " is not watched yet, because another transaction kept it locked."
                + " Run `countersign sync --database URL` when that has ended.");
      }
    }
    return new Result(watched, notes);
  }

  private static boolean mend(Connection connection, Gap gap) throws SQLException {
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
      try {
        return Jdbc.transaction(
            connection,
            transaction -> {
              Jdbc.script(transaction, gap.statements());
              return true;
            });
      } catch (SQLException e) {
        if (!"55P03".equals(e.getSQLState()) && !"40P01".equals(e.getSQLState())) {
          throw e;
        }
      }
    }
    return false;
  }
}
