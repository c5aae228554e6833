package dev.countersign.model.job;

import dev.countersign.model.text.Nouns;

/** How a job's progress is put to people. */
public final class JobWords {
  private JobWords() {}

  /** Such as "40 seconds" or "3 hours". */
  public static String time(long seconds) {
    if (seconds < 120) {
      return Nouns.count(Math.max(1, seconds), "second");
    }
    return seconds < 7200
        ? Nouns.count(Math.round(seconds / 60.0), "minute")
        : Nouns.count(Math.round(seconds / 3600.0), "hour");
  }

  public static String slowedBy(JobProgress.SlowedBy strain) {
    return switch (strain) {
      case REPLICA_LAG -> "It has slowed down, because a replica is behind.";
      case AUDIT_LAG -> "It has slowed down, because the audit log is behind.";
      case LOCK_WAITS -> "It has slowed down, because sessions are waiting for locks.";
    };
  }
}
