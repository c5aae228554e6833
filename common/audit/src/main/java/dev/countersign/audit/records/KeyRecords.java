package dev.countersign.audit.records;

import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.chain.SigningKey;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.chain.VerifyingKey;
import dev.countersign.audit.log.Ranges;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the database records about audit keys: which ones have signed, and which are retired. */
public final class KeyRecords {
  private static final String ANNOUNCED = "audit_key";
  private static final String RETIRED = "audit_key_retired";

  private static final String CLONED = "audit_cloned";

  private record Retirement(String keyId, long lastSeq) {}

  private final Connection connection;
  private final Home home;
  private @Nullable VerifyingKey announced;

  public KeyRecords(Connection connection, Home home) {
    this.connection = connection;
    this.home = home;
  }

  /**
   * Makes a new key, and limits the old ones to the events whose records exist by now. Call it in a
   * transaction. Returns the new key's id.
   */
  public String rotate(String actor) throws SQLException {
    if (Divergence.isUncompared(connection)) {
      throw Failure.refused(
          "Nothing was rotated: the auditor has not run since PostgreSQL started, so it is not known"
              + " how far the old key has signed. Start `countersign serve`, and run this again.");
    }
    // The auditor reads this table before it signs, so it signs no later record with the old key.
    Jdbc.script(connection, "LOCK TABLE countersign.admin_event IN ACCESS EXCLUSIVE MODE");
    LogPosition position = LogPosition.read(connection);
    Ranges unlogged = position.logged().gaps(1, Long.MAX_VALUE);
    long lastSeq =
        position.place().link().seq() + RecordTables.backlog(connection, unlogged).ids().size();
    String old = AuditKeys.ensure(home).publicKey().id();
    AdminEvents.record(connection, RETIRED, actor, new Retirement(old, lastSeq));
    String id = AuditKeys.rotate(home, lastSeq);
    Jdbc.update(connection, "UPDATE countersign_state.control SET audit_key = ?", id);
    return id;
  }

  /** For a restore into a new home folder: its readers must believe the log so far. */
  public void trustAnnouncedKeys() throws SQLException {
    AuditKeys.trustEarlier(home, trusted());
  }

  /** From here on, the keys of the database that this one was copied from are strangers' keys. */
  public static void forgetEarlierKeys(Connection clone, String actor) throws SQLException {
    AdminEvents.record(clone, CLONED, actor, Map.of());
  }

  /** The home folder's keys, and those with which other auditors of this database have signed. */
  public TrustedKeys trusted() throws SQLException {
    TrustedKeys keys = AuditKeys.trusted(home).with(announcedKeys());
    for (Retirement retired : retirements()) {
      keys = keys.retiring(retired.keyId(), retired.lastSeq());
    }
    return keys;
  }

  /**
   * The key for the next batch. Throws a {@link Failure} if this auditor has only a retired one.
   */
  public SigningKey signingKey() throws SQLException {
    List<Retirement> retired = retirements();
    SigningKey key = AuditKeys.ensure(home);
    VerifyingKey publicKey = key.publicKey();
    if (retired.stream().anyMatch(each -> each.keyId().equals(publicKey.id()))) {
      throw Failure.usage(
          "The audit key %s has been rotated, and signs no more. Give this auditor the new secrets %s and %s."
              .formatted(publicKey.id(), AuditKeys.PRIVATE, AuditKeys.PUBLIC));
    }
    if (!publicKey.equals(announced) && !announcedKeys().contains(publicKey)) {
      AdminEvents.record(
          connection,
          ANNOUNCED,
          "auditor",
          Map.of("key_id", publicKey.id(), "public_key", publicKey.base64()));
    }
    announced = publicKey;
    return key;
  }

  private List<Retirement> retirements() throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT detail FROM countersign.admin_event WHERE action = ? AND recorded_by NOT LIKE '%reviewer'",
        row -> Json.read(row.getString(1), Retirement.class),
        RETIRED);
  }

  private List<VerifyingKey> announcedKeys() throws SQLException {
    return Jdbc.query(
        connection,
        """
        SELECT detail ->> 'public_key' FROM countersign.admin_event WHERE action = ? AND recorded_by LIKE '%auditor'
          AND record_id > ALL (SELECT record_id FROM countersign.admin_event WHERE action = ?) ORDER BY record_id
        """,
        row -> VerifyingKey.parse(row.getString(1)),
        ANNOUNCED,
        CLONED);
  }
}
