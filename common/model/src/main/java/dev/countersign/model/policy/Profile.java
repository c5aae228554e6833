package dev.countersign.model.policy;

import dev.countersign.model.Coded;

/** How much an agent may ask for. Each profile includes those before it. */
public enum Profile implements Coded {
  CATALOG_NONE,
  CATALOG_VISIBLE,
  CATALOG_VISIBLE_WITH_COMMENTS,
  CATALOG_VISIBLE_WITH_STATS,
  STATEMENT_CHECK,
  CONTROLLED_DML,
  ADMIN;

  public boolean includes(Profile other) {
    return compareTo(other) >= 0;
  }
}
