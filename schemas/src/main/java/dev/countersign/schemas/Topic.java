package dev.countersign.schemas;

import java.util.Locale;

/** Countersign's Kafka topics. */
public enum Topic {
  PROPOSALS,
  VERDICTS,
  APPROVALS,
  OUTCOMES,
  AUDIT,
  DEAD_LETTERS;

  /** The topic's name under {@code kafka.topic_prefix}, such as countersign.dead-letters. */
  public String named(String prefix) {
    return prefix + "." + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
