package dev.countersign.system.faults;

import dev.countersign.store.Jdbc;
import dev.countersign.system.Rig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Stops any transaction that has written to one record table, inside its COMMIT. */
final class Gate implements AutoCloseable {
  private static final int LOCK_CLASS = 77;
  private static final String WAITING =
      " FROM pg_locks WHERE locktype = 'advisory' AND classid = "
          + LOCK_CLASS
          + " AND NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

  private final Rig rig;
  private final Connection holder;

  /** Gives the record tables the deferred triggers at which gates work. */
  static void install(Rig rig) {
    rig.execute(
        """
        CREATE SCHEMA gate;
        CREATE FUNCTION gate.defer() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN SET CONSTRAINTS ALL DEFERRED; RETURN NEW; END $$;
        CREATE FUNCTION gate.wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(%d, TG_RELID::int); RETURN NULL; END $$;
        """
            .formatted(LOCK_CLASS));
    for (String table : List.of("proposal", "verification", "decision", "outcome")) {
      rig.execute(
          """
          CREATE TRIGGER defer BEFORE INSERT ON countersign.$table FOR EACH ROW EXECUTE FUNCTION gate.defer();
          CREATE CONSTRAINT TRIGGER gate AFTER INSERT ON countersign.$table INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION gate.wait();
          """
              .replace("$table", table));
    }
  }

  Gate(Rig rig, String table) throws SQLException {
    this.rig = rig;
    holder = rig.database().connect();
    Jdbc.script(
        holder,
        "SELECT pg_advisory_lock(" + LOCK_CLASS + ", 'countersign." + table + "'::regclass::int)");
  }

  void awaitCommit() {
    Ledger.soon("a COMMIT at the gate").until(() -> !rig.query("SELECT pid" + WAITING).isEmpty());
  }

  /** Ends the session that waits, so that its COMMIT never takes effect. */
  void abortCommit() {
    rig.query("SELECT pg_terminate_backend(pid, 30000)" + WAITING);
  }

  /** Lets the COMMIT that waits take effect. */
  @Override
  public void close() throws SQLException {
    holder.close();
  }
}
