package dev.countersign.runtime;

import dev.countersign.database.Database;
import dev.countersign.database.records.Control;
import dev.countersign.database.records.Policies;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Follows the recorded policy. While its version stands, callers get the same object. */
final class LivePolicy {
  private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private record Reading(Policies.Version policy, long at) {}

  private final Database database;
  private volatile @Nullable Reading last;

  LivePolicy(Database database) {
    this.database = database;
  }

  Policies.Version current() throws SQLException {
    Reading reading = last;
    return reading != null && System.nanoTime() - reading.at() < MAX_AGE_NANOS
        ? reading.policy()
        : refresh();
  }

  Policies.Version refresh() throws SQLException {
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
