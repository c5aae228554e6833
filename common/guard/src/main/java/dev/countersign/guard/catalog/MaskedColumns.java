package dev.countersign.guard.catalog;

import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.References;
import dev.countersign.guard.syntax.StoredTree;
import dev.countersign.model.Annotation;
import dev.countersign.model.effect.TableShape;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The columns whose values agents are not shown: those that {@link AnnotatedColumns} finds, the
 * same columns throughout their tables' inheritance trees, and views' columns that derive from
 * them.
 */
public final class MaskedColumns {
  /** Results that cannot carry text, and so only a masked value of their own kind. */
  private static final Set<TableShape.Kind> NARROW_KINDS =
      EnumSet.complementOf(
          EnumSet.of(TableShape.Kind.TEXT, TableShape.Kind.JSON, TableShape.Kind.OTHER));

  private final Catalog catalog;
  private final boolean empty;
  private final Map<Long, Set<String>> ofTables;
  private final Map<Long, String> viewQueries;
  private final Map<Long, Set<String>> ofViews = new ConcurrentHashMap<>();
  private final Map<Write, Boolean> seenByWrite = new ConcurrentHashMap<>();

  private MaskedColumns(
      Catalog catalog,
      boolean empty,
      Map<Long, Set<String>> ofTables,
      Map<Long, String> viewQueries) {
    this.empty = empty;
    this.catalog = catalog;
    this.ofTables = ofTables;
    this.viewQueries = viewQueries;
  }

  public static MaskedColumns none(Catalog catalog) {
    return of(List.of(), catalog);
  }

  /** Until {@link #withViewQueries}, each of the {@link #viewsToTrace} is masked as a whole. */
  public static MaskedColumns of(List<Annotation> annotations, Catalog catalog) {
    Map<Long, Set<String>> ofTables = new HashMap<>();
    boolean empty = annotations.stream().noneMatch(Annotation::marksPersonalData);
    if (!empty) {
      AnnotatedColumns annotated = new AnnotatedColumns(annotations, catalog);
      for (Relation table : catalog.relations()) {
        Set<String> own = table.isView() ? Set.of() : annotated.columns(table);
        if (!ofTables.getOrDefault(table.oid(), Set.of()).containsAll(own)) {
          catalog.ancestry(table).stream()
              .flatMap(ancestor -> catalog.family(ancestor).stream())
              .forEach(each -> add(own, each, ofTables));
        }
      }
    }
    return new MaskedColumns(catalog, empty, ofTables, Map.of());
  }

  private static void add(Set<String> columns, Relation table, Map<Long, Set<String>> masked) {
    table.columnNames().stream()
        .filter(columns::contains)
        .forEach(name -> masked.computeIfAbsent(table.oid(), oid -> new HashSet<>()).add(name));
  }

  /** The oids of the views that read a masked column's table. */
  public List<Long> viewsToTrace() {
    return catalog.relations().stream()
        .filter(each -> each.isView() && isUnder(each))
        .map(Relation::oid)
        .toList();
  }

  /** With those views' stored queries, from {@code pg_rewrite}. */
  public MaskedColumns withViewQueries(Map<Long, String> queries) {
    return new MaskedColumns(catalog, empty, ofTables, queries);
  }

  /** Whether nothing is annotated as personal data, not even a column that has been dropped. */
  public boolean isEmpty() {
    return empty;
  }

  public Set<String> of(Relation relation) {
    if (!relation.isView() || isEmpty()) {
      return ofTables.getOrDefault(relation.oid(), Set.of());
    }
    // Not computeIfAbsent, since tracing one view asks about those under it.
    Set<String> known = ofViews.get(relation.oid());
    if (known == null) {
      known = trace(relation);
      ofViews.put(relation.oid(), known);
    }
    return known;
  }

  /** Whether a query of this relation reads a table that has a masked column. */
  public boolean isUnder(Relation relation) {
    return !isEmpty()
        && catalog.reach(relation).stream()
            .anyMatch(
                each ->
                    ofTables.containsKey(each.oid())
                        || catalog.viewFunctions(each).stream().anyMatch(this::mayRead));
  }

  /** Whether a function's body may read a masked column. */
  public boolean mayRead(Routine routine) {
    return kindsReadBy(routine).findAny().isPresent();
  }

  /** Whether its result could hold such a value. A new row's id cannot hold an address. */
  public boolean mayReturn(Routine routine) {
    TableShape.Kind result = routine.resultKind();
    return result != null
        && kindsReadBy(routine).anyMatch(kind -> kind == result || !NARROW_KINDS.contains(result));
  }

  /** Whether a trigger that this write sets off could be handed a masked value, or read one. */
  public boolean isSeenBy(Write write) {
    return !isEmpty()
        && seenByWrite.computeIfAbsent(
            write,
            any -> {
              SideEffects effects = new SideEffects(Set.of(write), catalog);
              return effects.written().stream().anyMatch(this::isUnder)
                  || effects.hooks().stream()
                      .flatMap(hook -> catalog.routines(hook.functions()).stream())
                      .anyMatch(this::mayRead);
            });
  }

  private Stream<TableShape.Kind> kindsReadBy(Routine routine) {
    if (isEmpty() || routine.body() == null) {
      return Stream.empty();
    }
    Reach reach = catalog.reach(routine);
    boolean anything = reach.has(References.Trait.UNKNOWN);
    return (anything ? catalog.relations() : reach.relations())
        .stream()
            .flatMap(
                table ->
                    ofTables.getOrDefault(table.oid(), Set.of()).stream()
                        .filter(column -> anything || reach.mayRead(column))
                        .map(column -> table.shape().column(column))
                        .map(
                            found ->
                                found.map(TableShape.Column::kind).orElse(TableShape.Kind.OTHER)));
  }

  private Set<String> trace(Relation view) {
    if (!isUnder(view)) {
      return Set.of();
    }
    String stored = viewQueries.get(view.oid());
    // Views can be made to name each other in a circle, and then cannot be followed.
    if (stored == null
        || catalog.reach(view).stream().anyMatch(each -> each.sources().contains(view.oid()))) {
      return Set.copyOf(view.columnNames());
    }
    Node query = StoredTree.first(stored);
    return view.attributes().stream()
        .filter(column -> ViewLineage.isMasked(query, column.number(), catalog, this))
        .map(Relation.Attribute::name)
        .collect(Collectors.toUnmodifiableSet());
  }
}
