package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.DataType;
import dev.countersign.guard.catalog.Origin;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.guard.syntax.WordList;
import dev.countersign.model.policy.AgentPolicy;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a call may resolve to. Only PostgreSQL can choose among overloads, so all of them count.
 *
 * @param cast the type, if the call may be a cast written like a function: {@code uuid(x)}
 */
record Callee(String name, List<Routine> overloads, @Nullable DataType cast) {
  private static final Set<String> HARMLESS = WordList.read(Callee.class, "functions.txt");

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

  /** Immutable by label, yet they look into the server or its catalogs. */
  private static final Pattern INTERNAL =
      Pattern.compile("pg_.*|satisfies_hash_partition|postgresql_fdw_validator");

  static boolean isAllowed(Routine routine, AgentPolicy agent) {
    String name = routine.name().name();
    if (agent.allowedFunctions().contains(routine.name()) || isHarmless(routine)) {
      return true;
    }
    return routine.volatility() == 'i'
        && !routine.probing()
        && !(routine.origin() == Origin.BUILT_IN && INTERNAL.matcher(name).matches());
  }

  /** Whether it may be a function that only the operator's word makes safe, and that can write. */
  boolean mayWrite() {
    return overloads.stream()
        .anyMatch(routine -> routine.volatility() == 'v' && !isHarmless(routine));
  }

  /**
   * Whether it may be a function that only the operator's word makes safe, and that can read
   * tables.
   */
  boolean mayRead() {
    return overloads.stream()
        .anyMatch(routine -> routine.volatility() != 'i' && !isHarmless(routine));
  }

  /** Whether it reads the clock or draws by chance. Uuid generators are counted apart. */
  boolean varies() {
    return VARYING.contains(name);
  }

  private static boolean isHarmless(Routine routine) {
    return routine.origin() != Origin.USER && HARMLESS.contains(routine.name().name());
  }
}
