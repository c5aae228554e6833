package dev.countersign.guard.catalog;

import dev.countersign.guard.syntax.References;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the writes and calls that can act on something outside the database, such as a trigger that
 * uses {@code dblink}. No rollback takes that back, so a dry run must not get as far as it.
 */
public final class OutsideEffects {
  private static final QualifiedName DRY_RUN = new QualifiedName("countersign", "dry_run");

  /** Compiled trigger functions, of common extensions, that stay inside the transaction. */
  private static final Set<String> INSIDE_TRIGGERS =
      Set.of(
          "autoinc",
          "check_foreign_key",
          "check_primary_key",
          "insert_blocker",
          "insert_username",
          "lo_manage",
          "moddatetime",
          "postgis_cache_bbox",
          "triggered_change_notification",
          "versioning");

  /** Whether code reaches outside, from the least to the most of a concern. */
  private enum Verdict {
    INSIDE,
    /** It does, but only once approved: it is listed in {@code database.outside_triggers}. */
    ALLOWED,
    REFUSED;

    Verdict or(Verdict other) {
      return compareTo(other) >= 0 ? this : other;
    }
  }

  private final Catalog catalog;
  private final List<List<String>> listed;
  private final Map<Write, Verdict> ofWrites = new ConcurrentHashMap<>();
  private final Map<Long, Verdict> ofCalls = new ConcurrentHashMap<>();
  private volatile @Nullable Boolean anyWayOut;

  public OutsideEffects(Catalog catalog, List<String> outsideTriggers) {
    this.catalog = catalog;
    listed = outsideTriggers.stream().map(QualifiedName::split).toList();
  }

  /**
   * Throws {@code outside_effect} if a dry run of this write could reach outside. Otherwise returns
   * whether its commit may.
   */
  public boolean check(Write write) {
    return isAllowed(
        ofWrites.computeIfAbsent(write, any -> ofSideEffects(Set.of(write))),
        () -> "A write to " + catalog.relation(write.relation()).orElseThrow().name());
  }

  /** The same for a call. */
  public boolean check(Routine routine) {
    return isAllowed(
        ofCalls.computeIfAbsent(
            routine.oid(),
            any ->
                ofCode(List.of(routine), isListed(routine))
                    .or(ofSideEffects(catalog.reach(routine).writes()))),
        () -> "The function " + Sql.identifier(routine.name().name()));
  }

  private static boolean isAllowed(Verdict verdict, Supplier<String> what) {
    if (verdict == Verdict.REFUSED) {
      throw new Refusal(
          Reason.OUTSIDE_EFFECT,
          what.get()
              + " can reach outside the database, by a trigger, a function or a foreign table, and a dry run could not take that back",
          "Ask the operator to make the call wait until countersign.dry_run() is false, and to list it in database.outside_triggers.");
    }
    return verdict == Verdict.ALLOWED;
  }

  /** For operators: the triggers because of which writes are refused, by their full names. */
  public List<String> refusedTriggers() {
    return catalog.contents().hooks().stream()
        .filter(hook -> !hook.name().isEmpty() && of(hook) == Verdict.REFUSED)
        .map(hook -> fullName(hook).stream().map(Sql::identifier).collect(Collectors.joining(".")))
        .sorted()
        .toList();
  }

  private Verdict ofSideEffects(Set<Write> writes) {
    SideEffects effects = new SideEffects(writes, catalog);
    return effects.written().stream().anyMatch(table -> table.kind() == 'f')
        ? Verdict.REFUSED
        : effects.hooks().stream().map(this::of).reduce(Verdict.INSIDE, Verdict::or);
  }

  private Verdict of(Hook hook) {
    return ofCode(catalog.routines(hook.functions()), isListed(hook));
  }

  /**
   * Being listed is enough for code that only may reach outside, or that cannot be read. Code that
   * plainly does must also ask whether this is a dry run.
   */
  private Verdict ofCode(List<Routine> functions, boolean isListed) {
    List<Reach> reaches = functions.stream().map(catalog::reach).toList();
    if (reaches.stream().noneMatch(this::leaves)) {
      boolean mayLeave =
          reaches.stream().anyMatch(reach -> reach.has(References.Trait.UNKNOWN)) && anyWayOut();
      return !mayLeave ? Verdict.INSIDE : isListed ? Verdict.ALLOWED : Verdict.REFUSED;
    }
    boolean asks =
        reaches.stream()
            .flatMap(reach -> reach.calls().stream())
            .anyMatch(call -> call.name().equals(DRY_RUN));
    return isListed && (asks || functions.stream().noneMatch(Routine::isReadable))
        ? Verdict.ALLOWED
        : Verdict.REFUSED;
  }

  private boolean leaves(Reach reach) {
    return reach.has(References.Trait.EXPORTS)
        || reach.calls().stream().anyMatch(OutsideEffects::isWayOut);
  }

  /** Whether SQL that could be anything has a function to reach outside with. */
  private boolean anyWayOut() {
    Boolean any = anyWayOut;
    if (any == null) {
      any =
          catalog.contents().routines().stream()
              .anyMatch(each -> each.body() != null && isWayOut(each));
      anyWayOut = any;
    }
    return any;
  }

  /**
   * Compiled code is judged by its declaration. {@code dblink_exec} and {@code http_post} are
   * volatile, unsafe in parallel and take text, and {@code gen_salt} is safe in parallel.
   */
  private static boolean isWayOut(Routine routine) {
    Routine.Body body = routine.body();
    if (body == null) {
      return routine.name().name().equals("lo_export");
    }
    return switch (body.language()) {
      case SQL, PLPGSQL, TRUSTED -> false;
      case UNTRUSTED -> true;
      case NATIVE ->
          body.trigger()
              ? !INSIDE_TRIGGERS.contains(routine.name().name())
              : routine.volatility() == 'v' && !body.parallelSafe() && body.takesText();
    };
  }

  private boolean isListed(Hook hook) {
    return (!hook.name().isEmpty() && isListed(fullName(hook)))
        || catalog.routines(hook.functions()).stream().anyMatch(this::isListed);
  }

  private boolean isListed(Routine routine) {
    return isListed(List.of(routine.name().schema(), routine.name().name()));
  }

  /** An entry may leave out the schema, or the schema and the table. */
  private boolean isListed(List<String> name) {
    return IntStream.range(0, name.size())
        .anyMatch(first -> listed.contains(name.subList(first, name.size())));
  }

  /** A partition's copy of a trigger goes by the partitioned table's name. */
  private List<String> fullName(Hook hook) {
    QualifiedName table = catalog.relation(hook.relation()).orElseThrow().root();
    return List.of(table.schema(), table.name(), hook.name());
  }
}
