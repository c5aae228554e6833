package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.DataType;
import dev.countersign.guard.catalog.FunctionRules;
import dev.countersign.guard.catalog.Origin;
import dev.countersign.guard.catalog.Reach;
import dev.countersign.guard.catalog.Routine;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a call may resolve to. Only PostgreSQL can choose among overloads, so all of them count.
 *
 * @param cast the type, if the call may be a cast written like a function: {@code uuid(x)}
 */
record Callee(String name, List<Routine> overloads, @Nullable DataType cast) {
  private static final Pattern RANDOM =
      Pattern.compile(
          "random|random_normal|array_sample|array_shuffle|gen_random_bytes|gen_salt|pgp_(sym|pub)_encrypt(_bytea)?"
              + "|gen_random_uuid|uuidv[47]|uuid_generate_v(1|1mc|4|7)");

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

  /** Whether it reads the clock or is {@link #isRandom random}. */
  boolean varies(Catalog catalog) {
    return DrawSites.isClock(name) || name.equals("age") || isRandom(catalog);
  }

  boolean isBuiltIn() {
    return overloads.stream().allMatch(routine -> routine.origin() == Origin.BUILT_IN);
  }

  /**
   * Whether it returns a value made by chance or from a sequence, and writes no row. Only then can
   * another run be handed an earlier result: that of a writer could name a row that was rolled
   * back.
   */
  boolean isRandom(Catalog catalog) {
    return !overloads.isEmpty()
        && overloads.stream()
            .allMatch(routine -> isRandom(routine) || wrapsRandom(routine, catalog));
  }

  private static boolean isRandom(Routine routine) {
    return routine.origin() != Origin.USER && RANDOM.matcher(routine.name().name()).matches();
  }

  private static boolean wrapsRandom(Routine routine, Catalog catalog) {
    if (routine.volatility() == 'i' || !routine.isReadable() || routine.polymorphic()) {
      return false;
    }
    Reach reach = catalog.reach(routine);
    return !reach.isOpen()
        && reach.writes().isEmpty()
        && reach.calls().stream()
            .anyMatch(each -> isRandom(each) || each.name().name().equals("nextval"));
  }
}
