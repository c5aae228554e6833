package dev.countersign.schemas;

import java.util.Locale;

/** Countersign's Kafka topics. */
public enum Topic {
  PROPOSALS,
  VERDICTS,
  APPROVALS,
  OUTCOMES,
  AUDIT,
  DEAD_LETTERS,
  /** The records of an erasable audit log, keyed by seq and compacted. */
  AUDIT_RECORDS;

  /** The topic's name under {@code kafka.topic_prefix}, such as countersign.dead-letters. */
  public String named(String prefix) {
    return prefix + "." + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
