package dev.countersign.sandbox;

import dev.countersign.model.Problem;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Trouble with someone else's transaction, which is worth waiting out. */
public final class Contention {
  /** Lock not available, deadlock, and serialization failure. */
  private static final Set<String> SQLSTATES = Set.of("55P03", "40P01", "40001");

  private Contention() {}

  public static boolean caused(@Nullable Problem problem) {
    return problem != null && problem.sqlstate() != null && SQLSTATES.contains(problem.sqlstate());
  }
}
