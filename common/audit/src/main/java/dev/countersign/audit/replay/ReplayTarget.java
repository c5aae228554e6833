package dev.countersign.audit.replay;

import dev.countersign.audit.chain.Link;
import dev.countersign.audit.log.Ranges;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.audit.records.Divergence;
import dev.countersign.audit.records.RemovalNotices;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.SessionSetting;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.Change;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.postgresql.util.PSQLException;

/**
 * The database that is replayed into. Each commit and the new position are one transaction, so a
 * replay may be killed at any moment. A dry run is one transaction that is never committed.
 */
final class ReplayTarget {
  /** What the target's own records say of a commit. */
  enum Standing {
    ABSENT,
    PRESENT,
    /** The target lost it, and an operator let later commits go on without it. */
    RECONCILED
  }

  private static final String FORMATS =
      "SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET IntervalStyle = 'postgres';";

  private static final String SESSION =
      FORMATS
          + """
      SET extra_float_digits = 1;
      SET bytea_output = 'hex'; SET standard_conforming_strings = on; SET row_security = off; SET xmloption = content;
      SET default_transaction_isolation = 'read committed'; SET synchronous_commit = off; SET jit = off;
      SET idle_in_transaction_session_timeout = 0; SET lock_timeout = '30s'
      """;

  private static final String POSITION_TABLE =
      """
      CREATE SCHEMA countersign_replay;
      CREATE TABLE countersign_replay.position (seq bigint PRIMARY KEY, hash text NOT NULL);
      INSERT INTO countersign_replay.position VALUES (0, repeat('0', 64))
      """;

  private static final long LOCK = 0x636f756e74657273L;
  private static final Set<String> COLLISIONS = Set.of("23505", "23P01");

  private final Connection connection;
  private final boolean dryRun;
  private final boolean hasRecords;
  private final Ranges reconciled;
  private final List<RemovalNotice> removals;
  private final Map<QualifiedName, Optional<TargetTable>> tables = new HashMap<>();
  private final Sequences sequences = new Sequences();
  private boolean hasPosition;

  /** With {@code needsRecords}, it refuses a target whose own records it may not read. */
  ReplayTarget(Connection connection, boolean dryRun, boolean needsRecords) throws SQLException {
    this.connection = connection;
    this.dryRun = dryRun;
    Jdbc.script(connection, SESSION);
    turnTriggersOff();
    if (!holds("SELECT pg_try_advisory_lock(" + LOCK + ")")) {
      throw Failure.refused("Another replay into this database is running. Wait for it to end.");
    }
    Optional<Boolean> position = mayRead("countersign_replay", "position");
    hasPosition = position.isPresent();
    if (!position.orElse(true)) {
      throw Failure.refused(
          ("Replay may not read how far an earlier one came. Connect as that one did, or have it run:"
                  + " GRANT USAGE ON SCHEMA countersign_replay TO %1$s;"
                  + " GRANT SELECT, UPDATE ON countersign_replay.position TO %1$s;")
              .formatted(login()));
    }
    Optional<Boolean> outcomes = mayRead("countersign", "outcome");
    hasRecords = outcomes.orElse(false) && mayRead("countersign", "admin_event").orElse(false);
    if (outcomes.isPresent() && !hasRecords && needsRecords) {
      throw Failure.refused(
          ("Replay may not read the target's records, which say what commits it has. Give the backup's"
                  + " moment as --since, or have their owner run: GRANT USAGE ON SCHEMA countersign TO %1$s;"
                  + " GRANT SELECT ON countersign.outcome, countersign.admin_event TO %1$s;")
              .formatted(login()));
    }
    reconciled = hasRecords ? Divergence.reconciled(connection) : new Ranges();
    removals = hasRecords ? RemovalNotices.recorded(connection) : List.of();
    connection.setAutoCommit(false);
  }

  /** The last event that an earlier replay took in. */
  Link position() throws SQLException {
    return hasPosition
        ? Jdbc.first(
                connection,
                "SELECT seq, hash FROM countersign_replay.position",
                row -> new Link(row.getLong(1), row.getString(2)))
            .orElse(Link.START)
        : Link.START;
  }

  /** A backup that has Countersign's records says exactly which commits it holds. */
  Standing standing(LoggedCommit commit) throws SQLException {
    if (!hasRecords) {
      return Standing.ABSENT;
    }
    boolean removed =
        removals.stream().anyMatch(each -> each.covers(commit.seq(), commit.outcome().recordId()));
    return Jdbc.first(
            connection,
            "SELECT state = 'committed', problem ->> 'reason' = 'history_diverged'"
                + " FROM countersign.outcome WHERE proposal_id = ?::uuid",
            row -> {
              if (row.getBoolean(1)) {
                return Standing.PRESENT;
              }
              // One that expired or was withdrawn while commits were stopped keeps that outcome.
              return row.getBoolean(2) || reconciled.contains(commit.seq())
                  ? Standing.RECONCILED
                  : Standing.ABSENT;
            },
            commit.id())
        .orElse(removed ? Standing.PRESENT : Standing.ABSENT);
  }

  /** Whether the target had that event's record itself, until it expired. */
  boolean hasPruned(long seq) {
    return removals.stream().anyMatch(each -> each.table() == null && each.seqs().contains(seq));
  }

  /** Notes the values that a commit drew from sequences, whoever applied it. */
  void noteSequences(LoggedCommit commit) throws SQLException {
    for (Change change : commit.changes()) {
      if (change.after() != null) {
        table(change.table()).ifPresent(table -> sequences.note(table, change));
      }
    }
  }

  /** After a conflict, nothing of the commit has been applied. */
  void apply(LoggedCommit commit) throws SQLException, ReplayConflict {
    try {
      if (commit.ddl() != null) {
        alter(commit.ddl());
      } else if (!commit.changes().isEmpty()) {
        write(commit.changes());
      }
    } catch (ReplayConflict conflict) {
      connection.rollback();
      throw conflict;
    }
    moveTo(commit.last());
  }

  /** Commits the new position, together with what was applied since the last one. */
  void moveTo(Link position) throws SQLException {
    if (dryRun) {
      return;
    }
    if (!hasPosition) {
      Jdbc.script(connection, POSITION_TABLE);
      hasPosition = true;
    }
    Jdbc.update(
        connection,
        "UPDATE countersign_replay.position SET seq = ?, hash = ?",
        position.seq(),
        position.hash());
    connection.commit();
  }

  /** On return all that was applied is on disk. Returns how many sequences it advanced. */
  int finish() throws SQLException {
    connection.rollback();
    if (dryRun) {
      return 0;
    }
    int moved = sequences.advance(connection);
    Jdbc.script(connection, "SET LOCAL synchronous_commit = on");
    if (hasPosition) {
      Jdbc.update(connection, "UPDATE countersign_replay.position SET seq = seq");
    }
    connection.commit();
    return moved;
  }

  private void write(List<Change> changes) throws SQLException, ReplayConflict {
    List<RowWriter> writers = new ArrayList<>();
    Set<TargetTable.AlwaysEnabled> alwaysEnabled = new LinkedHashSet<>();
    for (Change change : changes) {
      TargetTable table =
          table(change.table())
              .orElseThrow(() -> new ReplayConflict(change, "the target has no such table"));
      writers.add(new RowWriter(connection, table, change));
      alwaysEnabled.addAll(table.alwaysEnabled());
    }
    for (TargetTable.AlwaysEnabled each : alwaysEnabled) {
      Jdbc.script(connection, each.off());
    }
    if (writers.size() == 1) {
      write(writers, true);
    } else {
      writeInAnyOrder(writers);
    }
    ConstraintChecks.run(connection, writers);
    for (TargetTable.AlwaysEnabled each : alwaysEnabled) {
      Jdbc.script(connection, each.on());
    }
  }

  /** Rows may swap unique values. If an update collides, all old rows are deleted first. */
  private void writeInAnyOrder(List<RowWriter> writers) throws SQLException, ReplayConflict {
    Savepoint start = connection.setSavepoint();
    try {
      write(writers, true);
    } catch (ReplayConflict conflict) {
      if (!(conflict.getCause() instanceof SQLException e
          && COLLISIONS.contains(e.getSQLState()))) {
        throw conflict;
      }
      connection.rollback(start);
      write(writers, false);
    }
    connection.releaseSavepoint(start);
  }

  private static void write(List<RowWriter> writers, boolean inPlace)
      throws SQLException, ReplayConflict {
    List<RowWriter> updates = new ArrayList<>();
    List<RowWriter> inserts = new ArrayList<>();
    RowWriter current = writers.get(0);
    try {
      for (RowWriter writer : writers) {
        current = writer;
        if (inPlace && writer.canUpdateInPlace()) {
          updates.add(writer);
          continue;
        }
        if (writer.change().before() != null) {
          writer.remove();
        }
        if (writer.change().after() != null) {
          inserts.add(writer);
        }
      }
      for (RowWriter writer : updates) {
        current = writer;
        writer.update();
      }
      for (RowWriter writer : inserts) {
        current = writer;
        writer.insert();
      }
    } catch (SQLException e) {
      ReplayConflict conflict = new ReplayConflict(current.change(), refusal(e));
      conflict.initCause(e);
      throw conflict;
    }
  }

  /** An agent wrote this SQL, so it runs as the agent's role and never as the one that replays. */
  private void alter(LoggedCommit.Ddl ddl) throws SQLException, ReplayConflict {
    List<SessionSetting> settings = new ArrayList<>(ddl.settings());
    settings.add(new SessionSetting("search_path", ddl.searchPath()));
    settings.add(new SessionSetting("role", ddl.role()));
    StringBuilder script = new StringBuilder();
    for (SessionSetting setting : settings) {
      script.append(
          "SELECT pg_catalog.set_config(%s, %s, true);"
              .formatted(Sql.literal(setting.name()), Sql.literal(setting.value())));
    }
    try {
      // One round trip, because the driver closes a connection whose DateStyle it sees leave ISO.
      Jdbc.script(connection, script + ddl.sql() + "\n; RESET ROLE; RESET search_path; " + FORMATS);
    } catch (SQLException e) {
      throw new ReplayConflict(
          "the schema change " + ReplayConflict.brief(ddl.sql()) + ": " + refusal(e));
    }
    tables.clear();
  }

  private static String refusal(SQLException e) throws SQLException {
    if (Database.isOutage(e)) {
      throw e;
    }
    return e instanceof PSQLException server && server.getServerErrorMessage() != null
        ? String.valueOf(server.getServerErrorMessage().getMessage())
        : String.valueOf(e.getMessage());
  }

  private Optional<TargetTable> table(QualifiedName name) throws SQLException {
    Optional<TargetTable> table = tables.get(name);
    if (table == null) {
      table = TargetTable.read(connection, name);
      tables.put(name, table);
    }
    return table;
  }

  private void turnTriggersOff() throws SQLException {
    try {
      Jdbc.script(connection, "SET session_replication_role = replica");
    } catch (SQLException e) {
      throw Failure.refused(
          ("Replay must turn triggers off, and may not (%s). Connect as a superuser, or have one run:"
                  + " GRANT SET ON PARAMETER session_replication_role TO %s;")
              .formatted(refusal(e), login()));
    }
  }

  /** Empty if there is no such table. Asking by name would take a right on its schema. */
  private Optional<Boolean> mayRead(String schema, String table) throws SQLException {
    return Jdbc.first(
        connection,
        """
        SELECT has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = ? AND c.relname = ?
        """,
        row -> row.getBoolean(1),
        schema,
        table);
  }

  private String login() throws SQLException {
    return Sql.identifier(connection.getMetaData().getUserName());
  }

  private boolean holds(String query) throws SQLException {
    return Jdbc.first(connection, query, row -> row.getBoolean(1)).orElseThrow();
  }
}
