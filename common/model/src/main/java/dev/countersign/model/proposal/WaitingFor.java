package dev.countersign.model.proposal;

import dev.countersign.model.Coded;

/** What keeps an open proposal from its next step, when that is not a person's review. */
public enum WaitingFor implements Coded {
  UNFREEZE("Commits are frozen. It goes on when an operator lifts the freeze."),
  AUDITOR(
      "It waits until the auditor has found that the audit log and the database agree."
          + " Run countersign doctor if this lasts."),
  LOCK("Another transaction is using the same rows or tables. It will be tried again shortly."),
  RETRY("An attempt was interrupted, and nothing was written. It will be tried again shortly.");

  private final String explanation;

  WaitingFor(String explanation) {
    this.explanation = explanation;
  }

  public String explanation() {
    return explanation;
  }
}
