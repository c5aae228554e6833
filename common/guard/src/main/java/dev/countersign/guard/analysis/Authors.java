package dev.countersign.guard.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.catalog.Cascade;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.DataType;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.syntax.ColumnLabels;
import dev.countersign.guard.syntax.Node;
import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Gathers a statement's {@link Provenance} while the rest of the guard walks it. */
final class Authors {
  private static final Set<String> UUID_GENERATORS =
      Set.of(
          "gen_random_uuid",
          "uuidv4",
          "uuidv7",
          "uuid_generate_v1",
          "uuid_generate_v1mc",
          "uuid_generate_v4",
          "uuid_generate_v7");
  private static final Set<String> UUID_FORMS =
      Set.of("uuid", "text", "varchar", "bpchar", "citext");

  private final Catalog catalog;
  private final Set<QualifiedName> targets = new HashSet<>();
  private final Map<ColumnName, Authorship.Source> assignments = new HashMap<>();
  private final Map<Long, List<Relation>> holders = new HashMap<>();

  /** Values that are all of an assignment or of an argument. */
  private final Set<JsonNode> whole = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Readings of the clock and fresh uuids that go straight where a preview's labels can follow. */
  private final Set<JsonNode> bare = Collections.newSetFromMap(new IdentityHashMap<>());

  private final Set<ColumnName> constants = new HashSet<>();
  private final Set<ColumnName> skippable = new HashSet<>();
  private final Set<QualifiedName> deletes = new HashSet<>();
  private final Set<ColumnName> updates = new HashSet<>();

  private int valueDepth;
  private int argumentDepth;
  private boolean inCondition;
  private boolean callsWriter;
  private boolean varies;
  private boolean makesUuid;
  private boolean comparesUuid;
  private boolean convertsColumn;

  Authors(Catalog catalog) {
    this.catalog = catalog;
  }

  Cascade cascade() {
    return new Cascade(catalog, deletes, updates);
  }

  Provenance provenance(Cascade cascade) {
    boolean steersCall = callsWriter && varies;
    boolean steersUuid = makesUuid || (comparesUuid && callsWriter) || (convertsColumn && varies);
    return new Provenance(
        new Authorship(Set.copyOf(targets), Map.copyOf(assignments), steersCall || steersUuid),
        steersCall,
        Set.copyOf(constants),
        Set.copyOf(skippable),
        constants.stream().filter(this::isUnique).collect(Collectors.toUnmodifiableSet()),
        new Provenance.Erasures(cascade.deleted(), cascade.updated(), callsWriter));
  }

  void target(Relation relation, Node statement) {
    holders(relation).forEach(table -> targets.add(table.root()));
    if (statement.is("DeleteStmt")
        || statement.list("mergeWhenClauses").stream()
            .anyMatch(when -> when.text("commandType").equals("CMD_DELETE"))) {
      holders(relation).forEach(table -> deletes.add(table.root()));
    }
  }

  /** Notes a column of a SET list, whatever its new value. */
  void overwrite(Relation relation, String column) {
    for (Relation table : holders(relation)) {
      candidates(relation, column, table.shape())
          .forEach(each -> updates.add(new ColumnName(table.root(), each)));
    }
  }

  /** {@code always} if every run of the statement writes the value, whatever the data or time. */
  void assign(Relation relation, String column, Node value, boolean always) {
    if (value.is("SetToDefault")) {
      return;
    }
    Node inner = withoutUuidCast(value);
    whole.add(inner.body());
    markBare(inner);
    if (isNull(value)) {
      // A digest always holds a NULL as it is, so it cannot take a fresh value's place.
      note(relation, column, Authorship.Source.CONSTANT);
    } else if (isConstant(value)) {
      List<ColumnName> noted = note(relation, column, Authorship.Source.CONSTANT);
      constants.addAll(noted);
      skippable.addAll(always ? List.of() : noted);
    } else {
      note(
          relation,
          column,
          isUuidGenerator(inner) ? Authorship.Source.UUID_GENERATOR : Authorship.Source.EXPRESSION);
    }
  }

  /** {@code SET c = excluded.c}, which adds no freedom to what the INSERT gave the column. */
  void assignAsInserted(Relation relation, String column) {
    note(relation, column, Authorship.Source.CONSTANT);
  }

  void assignExpression(Relation relation, String column) {
    note(relation, column, Authorship.Source.EXPRESSION);
  }

  /** Runs a walk of something whose values a writing function could be handed. */
  <T> T inValues(Supplier<T> walk) {
    valueDepth++;
    T result = walk.get();
    valueDepth--;
    return result;
  }

  void inValues(Runnable walk) {
    valueDepth++;
    walk.run();
    valueDepth--;
  }

  /** Runs a walk of a WHERE, ON or HAVING clause, which chooses among values but makes none. */
  void inCondition(Runnable walk) {
    walk(true, walk);
  }

  /** Runs a walk of a WITH query, which may be read outside the condition that first named it. */
  void inWithQuery(Runnable walk) {
    walk(false, walk);
  }

  private void walk(boolean condition, Runnable walk) {
    boolean outer = inCondition;
    inCondition = condition;
    walk.run();
    inCondition = outer;
  }

  void call(Node call, Callee callee, Runnable walkArguments) {
    for (Node argument : call.list("args")) {
      Node value = argument.is("NamedArgExpr") ? argument.get("arg") : argument;
      whole.add(value.body());
      if (callee.mayWrite()) {
        whole.add(withoutUuidCast(value).body());
        markBare(withoutUuidCast(value));
      }
      if (callee.cast() != null) {
        cast(value, callee.cast());
      }
    }
    if (UUID_GENERATORS.contains(callee.name())) {
      computedUuid(call.has("args") || !whole.contains(call.body()));
      varies |= valueDepth > 0 && !bare.contains(call.body());
    } else if (callee.varies()) {
      varying(call);
    }
    if (callee.mayWrite() && !UUID_GENERATORS.contains(callee.name())) {
      callsWriter = true;
      varies |= argumentDepth > 0;
      argumentDepth++;
      inValues(walkArguments);
      argumentDepth--;
    } else {
      walkArguments.run();
    }
  }

  /** A call written as a field. Its argument was walked already, so assume the worst of it. */
  Callee called(Callee callee) {
    callsWriter |= callee.mayWrite();
    varies |= callee.mayWrite();
    computedUuid(callee.cast() != null && callee.cast().uuid());
    return callee;
  }

  void cast(Node value, DataType type) {
    if (type.uuid() && value.is("ColumnRef")) {
      convertsColumn |= !inCondition;
    } else if (type.uuid()) {
      computedUuid(!isConstant(value) && !(isUuidGenerator(value) && bare.contains(value.body())));
    }
  }

  private void computedUuid(boolean computed) {
    comparesUuid |= computed && inCondition;
    makesUuid |= computed && !inCondition;
  }

  private void markBare(Node value) {
    if (isUuidGenerator(value)) {
      bare.add(value.body());
    }
    ClockReadings.reading(value).ifPresent(reading -> bare.add(reading.body()));
  }

  void constant(Node constant) {
    if (valueDepth > 0 && ClockReadings.isPresent(constant)) {
      varying(constant);
    }
  }

  void varying(Node node) {
    varies |= valueDepth > 0 && !bare.contains(node.body());
  }

  void read(Source source) {
    varies |= valueDepth > 0 && source.written;
  }

  /** Returns the tables' columns that the value may go to. */
  private List<ColumnName> note(Relation relation, String column, Authorship.Source source) {
    List<ColumnName> noted = new ArrayList<>();
    for (Relation table : holders(relation)) {
      List<String> candidates = candidates(relation, column, table.shape());
      // A generator sets its column free, so it must be known which column that is.
      if (source != Authorship.Source.UUID_GENERATOR || candidates.size() == 1) {
        candidates.forEach(each -> noted.add(new ColumnName(table.root(), each)));
      }
    }
    noted.forEach(each -> assignments.merge(each, source, Authorship.Source::or));
    return noted;
  }

  /** A column that a view renames could be any of its type, or failing that, of its kind. */
  private static List<String> candidates(Relation relation, String column, TableShape table) {
    if (table.column(column).isPresent()) {
      return List.of(column);
    }
    if (!relation.isView()) {
      return List.of();
    }
    TableShape.Column shown = relation.shape().column(column).orElse(null);
    List<TableShape.Column> ofKind =
        table.columns().stream()
            .filter(each -> shown == null || each.kind() == shown.kind())
            .toList();
    List<TableShape.Column> ofType =
        ofKind.stream().filter(each -> shown == null || each.type().equals(shown.type())).toList();
    return (ofType.isEmpty() ? ofKind : ofType).stream().map(TableShape.Column::name).toList();
  }

  /** The tables whose rows a write to this relation may change, one for each partition tree. */
  private List<Relation> holders(Relation relation) {
    return holders.computeIfAbsent(
        relation.oid(),
        oid -> {
          Set<QualifiedName> roots = new HashSet<>();
          return catalog.reach(relation).stream()
              .filter(each -> !each.isView() && roots.add(each.root()))
              .toList();
        });
  }

  private boolean isUnique(ColumnName column) {
    return catalog.relation(column.table()).stream()
        .anyMatch(table -> table.uniqueKeys().contains(List.of(column.column())));
  }

  private static boolean isNull(Node value) {
    Node inner = value.is("TypeCast") ? value.get("arg") : value;
    return inner.is("A_Const") && inner.has("isnull");
  }

  private static boolean isConstant(Node value) {
    return value.is("TypeCast")
        ? isConstant(value.get("arg"))
        : value.is("A_Const")
            || value.is("ParamRef")
            || (value.is("A_ArrayExpr")
                && value.list("elements").stream().allMatch(Authors::isConstant));
  }

  private static boolean isUuidGenerator(Node value) {
    return value.is("FuncCall")
        && !value.has("args")
        && UUID_GENERATORS.contains(ColumnLabels.of(value));
  }

  /** The generator in {@code gen_random_uuid()::text}; any other value as it is. */
  private static Node withoutUuidCast(Node value) {
    if (!value.is("TypeCast") || !isUuidGenerator(value.get("arg"))) {
      return value;
    }
    List<String> type = value.get("typeName").names("names");
    return UUID_FORMS.contains(type.get(type.size() - 1)) ? value.get("arg") : value;
  }
}
