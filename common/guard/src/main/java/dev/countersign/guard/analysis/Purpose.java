package dev.countersign.guard.analysis;

/** What a statement is checked for. */
public enum Purpose {
  /** One query that neither writes nor locks rows. */
  READ,
  /** Part of a proposal: DML, a query, or a schema change if the agent may make them. */
  WRITE
}
