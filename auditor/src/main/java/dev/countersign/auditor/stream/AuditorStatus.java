package dev.countersign.auditor.stream;

import dev.countersign.platform.Health;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** How the auditor is doing, for health checks and metrics. Any thread may read it. */
public final class AuditorStatus {
  /** What the auditor is doing. */
  public enum Role {
    STARTING,
    /** Another auditor holds the lock. */
    STANDBY,
    ACTIVE
  }

  /** Its name in /health. */
  private static final String PART = "auditor";

  private static final double NANOS = 1e9;

  private final Health health;
  private final AtomicLong events = new AtomicLong();
  private volatile Role role = Role.STARTING;
  private volatile @Nullable RuntimeException trouble;
  private volatile @Nullable Long behindSince = System.nanoTime();

  AuditorStatus(Health health) {
    this.health = health;
  }

  public Role role() {
    return role;
  }

  /** Why the last attempt ended, until another one works. */
  public Optional<RuntimeException> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** How long the oldest record that is not yet logged has waited. */
  public double lagSeconds() {
    Long since = behindSince;
    return since == null ? 0 : (System.nanoTime() - since) / NANOS;
  }

  public long events() {
    return events.get();
  }

  void standingBy() {
    role = Role.STANDBY;
    health.up(PART);
    trouble = null;
    behindSince = null;
  }

  void active() {
    role = Role.ACTIVE;
    if (trouble == null) {
      health.up(PART);
    }
  }

  void failed(RuntimeException cause) {
    role = Role.STARTING;
    trouble = cause;
    health.down(PART, String.valueOf(cause.getMessage()));
    if (behindSince == null) {
      behindSince = System.nanoTime();
    }
  }

  /** Takes the age of the oldest record that waits, or null if none does. */
  void lagging(@Nullable Duration age) {
    behindSince = age == null ? null : System.nanoTime() - age.toNanos();
  }

  void working() {
    trouble = null;
    health.up(PART);
  }

  void logged(long count) {
    events.addAndGet(count);
  }
}
