package dev.countersign.guard.catalog;

import dev.countersign.guard.syntax.References;
import dev.countersign.guard.syntax.WordList;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Which functions one agent may call. A label such as IMMUTABLE is only its author's word, so where
 * a body can be read, it must do nothing that the agent could not have written itself.
 */
public final class FunctionRules {
  private static final Set<String> HARMLESS = WordList.read(FunctionRules.class, "functions.txt");

  /** Immutable by label, yet they look into the server or its catalogs. */
  private static final Pattern BUILT_IN_EXCEPTIONS =
      Pattern.compile("pg_.*|satisfies_hash_partition|postgresql_fdw_validator");

  /** PostGIS's raster algebra is immutable by label, yet runs its argument as SQL. */
  private static final Pattern EXTENSION_EXCEPTIONS = Pattern.compile("_?st_mapalgebra.*");

  private final AgentView view;
  private final Catalog catalog;
  private final Map<Long, Boolean> confined = new ConcurrentHashMap<>();

  FunctionRules(AgentView view) {
    this.view = view;
    catalog = view.catalog();
  }

  /** Whether it is known to read no table and to change nothing, although it is not immutable. */
  public static boolean isHarmless(Routine routine) {
    return routine.origin() != Origin.USER && HARMLESS.contains(routine.name().name());
  }

  public boolean isAllowed(Routine routine) {
    return isListed(routine)
        || isHarmless(routine)
        || (hasHarmlessLabel(routine) && isConfined(routine));
  }

  /**
   * The same for the function behind an operator, a cast or a domain's check. Such functions are
   * often left VOLATILE by oversight, so a user's is judged by its body alone.
   */
  public boolean isAllowedUnnamed(Routine routine) {
    return routine.origin() == Origin.USER && routine.isReadable()
        ? isListed(routine) || isConfined(routine)
        : isAllowed(routine);
  }

  /** Whether a function that a view calls can read a table that the agent is denied. */
  boolean opensDeniedTable(Routine routine) {
    Reach reach = catalog.reach(routine);
    return !isListed(routine)
        && (reach.relations().stream().anyMatch(table -> view.isDenied(table.name()))
            || (routine.origin() == Origin.USER
                && reach.isOpen()
                && !view.agent().deniedRelations().isEmpty()));
  }

  private boolean isListed(Routine routine) {
    return view.agent().allowedFunctions().contains(routine.name());
  }

  private static boolean hasHarmlessLabel(Routine routine) {
    String name = routine.name().name();
    boolean immutable = routine.volatility() == 'i';
    return !routine.probing()
        && switch (routine.origin()) {
          case BUILT_IN -> immutable && !BUILT_IN_EXCEPTIONS.matcher(name).matches();
          case EXTENSION ->
              (immutable || isPlainStable(routine))
                  && !EXTENSION_EXCEPTIONS.matcher(name).matches();
          case USER -> immutable;
        };
  }

  /**
   * Extensions declare a function STABLE because it reads a setting or prints a row, as {@code
   * ST_AsGeoJSON} does, or because it runs a query, as {@code crosstab} does. One that runs a query
   * is unsafe in parallel, or returns rows whose columns the caller must describe.
   */
  private static boolean isPlainStable(Routine routine) {
    Routine.Body body = routine.body();
    return routine.volatility() == 's'
        && body != null
        && !body.securityDefiner()
        && (routine.isReadable()
            || (body.parallelSafe() && !(routine.returnsSet() && routine.polymorphic())));
  }

  private boolean isConfined(Routine routine) {
    return routine.body() == null
        || confined.computeIfAbsent(routine.oid(), oid -> staysInView(routine));
  }

  private boolean staysInView(Routine routine) {
    Reach reach = catalog.reach(routine);
    boolean definer =
        reach.calls().stream().anyMatch(f -> f.body() != null && f.body().securityDefiner());
    // An extension's author answers for the compiled code that such a function calls.
    boolean trustsCalls =
        routine.origin() == Origin.EXTENSION
            && (routine.volatility() == 'i'
                || Objects.requireNonNull(routine.body()).parallelSafe());
    return !reach.isOpen()
        && !reach.has(References.Trait.EXPORTS)
        && !reach.readsSystemCatalogs()
        && reach.writes().isEmpty()
        && !view.masks().mayRead(routine)
        && reach.relations().stream().allMatch(relation -> mayRead(relation, definer))
        && (trustsCalls || reach.calls().stream().allMatch(this::mayBeCalled));
  }

  private boolean mayBeCalled(Routine routine) {
    return routine.isReadable()
        || isListed(routine)
        || isHarmless(routine)
        || (routine.origin() != Origin.USER && hasHarmlessLabel(routine));
  }

  /** With {@code definer}, it reads with its owner's rights, past grants and row-level security. */
  private boolean mayRead(Relation relation, boolean definer) {
    // A partition is read through its parent, on which the role has its grants.
    return !definer
        && !view.isDenied(relation.name())
        && (catalog.contents().extensionTables().contains(relation.oid())
            || (catalog.ancestry(relation).stream().anyMatch(each -> view.canSee(each.name()))
                && view.obstacle(relation).isEmpty()));
  }
}
