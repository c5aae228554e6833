package dev.countersign.platform;

import dev.countersign.store.Database;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.Policies;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Follows the recorded policy. While its version stands, callers get the same object. */
public final class LivePolicy {
  private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private record Reading(Policies.Version policy, long at) {}

  private final Database database;
  private volatile @Nullable Reading last;

  public LivePolicy(Database database) {
    this.database = database;
  }

  /** The recorded policy, at most a second old. */
  public Policies.Version current() throws SQLException {
    Reading reading = last;
    return reading != null && System.nanoTime() - reading.at() < MAX_AGE_NANOS
        ? reading.policy()
        : refresh();
  }

  /** The recorded policy, as of now. */
  public Policies.Version refresh() throws SQLException {
    long now = System.nanoTime();
    Reading before = last;
    Policies.Version policy =
        database.call(
            connection ->
                Control.read(connection).policyVersion()
                            == (before == null ? -1 : before.policy().version())
                        && before != null
                    ? before.policy()
                    : Policies.current(connection));
    last = new Reading(policy, now);
    return policy;
  }
}
