package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.DataType;
import dev.countersign.guard.catalog.FunctionRules;
import dev.countersign.guard.catalog.Routine;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a call may resolve to. Only PostgreSQL can choose among overloads, so all of them count.
 *
 * @param cast the type, if the call may be a cast written like a function: {@code uuid(x)}
 */
record Callee(String name, List<Routine> overloads, @Nullable DataType cast) {
  private static final Set<String> VARYING =
      Set.of(
          "now",
          "transaction_timestamp",
          "statement_timestamp",
          "clock_timestamp",
          "timeofday",
          "age",
          "random",
          "random_normal",
          "array_sample",
          "array_shuffle",
          "gen_random_bytes",
          "gen_salt");

  /** Whether it may be a function that only the operator's word makes safe, and that can write. */
  boolean mayWrite() {
    return overloads.stream()
        .anyMatch(routine -> routine.volatility() == 'v' && !FunctionRules.isHarmless(routine));
  }

  /**
   * Whether it may be a function that only the operator's word makes safe, and that can read
   * tables.
   */
  boolean mayRead() {
    return overloads.stream()
        .anyMatch(routine -> routine.volatility() != 'i' && !FunctionRules.isHarmless(routine));
  }

  /** Whether it reads the clock or draws by chance. Uuid generators are counted apart. */
  boolean varies() {
    return VARYING.contains(name);
  }
}
