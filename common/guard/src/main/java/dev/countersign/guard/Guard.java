package dev.countersign.guard;

import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;

/** Decides whether an agent may send a statement. Safe to share between threads. */
public final class Guard {
  private static final Guard SHARED = new Guard();

  private Guard() {}

  public static Guard shared() {
    return SHARED;
  }

  /** Loads the parser, so that the first statement does not wait for it. */
  public void warmUp() {}

  /** Throws a {@link Refusal} unless the statement may run. */
  public CheckedStatement check(String sql, Purpose purpose, AgentView view) {
    throw new Refusal(Reason.UNAVAILABLE, "This build has no SQL parser", "Use a later build.");
  }
}
