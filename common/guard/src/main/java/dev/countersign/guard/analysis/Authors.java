package dev.countersign.guard.analysis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.catalog.Cascade;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.DataType;
import dev.countersign.guard.catalog.Relation;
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
  private final Catalog catalog;
  private final Set<QualifiedName> targets = new HashSet<>();
  private final Map<ColumnName, Authorship.Source> assignments = new HashMap<>();
  private final Map<Long, List<Relation>> holders = new HashMap<>();

  /** Calls and constants whose value differs between runs, and could be passed on by a function. */
  private final Set<JsonNode> varying = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Readings of the clock that go straight where a preview's labels can follow. */
  private final Set<JsonNode> bare = Collections.newSetFromMap(new IdentityHashMap<>());

  private final Set<ColumnName> constants = new HashSet<>();
  private final Set<ColumnName> skippable = new HashSet<>();
  private final Set<QualifiedName> deletes = new HashSet<>();
  private final Set<ColumnName> updates = new HashSet<>();

  /**
   * Values that are one call, with their columns. If the call is drawn, it is as good as a
   * constant.
   */
  private final Map<JsonNode, List<ColumnName>> wholeCalls = new IdentityHashMap<>();

  private int valueDepth;
  private int argumentDepth;
  private boolean callsWriter;
  private boolean castsToUuid;
  private boolean readsWrittenValue;

  Authors(Catalog catalog) {
    this.catalog = catalog;
  }

  Cascade cascade() {
    return new Cascade(catalog, deletes, updates);
  }

  /** A drawn value is the same in every run, so it steers nothing. */
  Provenance provenance(Cascade cascade, List<DrawSites.Site> sites) {
    bare.forEach(varying::remove);
    for (DrawSites.Site site : sites) {
      if (site.kind() != DrawSites.Kind.CURRENT_IN_SEQUENCE) {
        varying.remove(site.call().node().body());
        wholeCalls.remove(site.call().node().body());
      }
    }
    wholeCalls.values().stream()
        .flatMap(List::stream)
        .forEach(column -> assignments.put(column, Authorship.Source.EXPRESSION));
    boolean varies = readsWrittenValue || !varying.isEmpty();
    boolean steersCall = callsWriter && varies;
    return new Provenance(
        new Authorship(
            Set.copyOf(targets), Map.copyOf(assignments), steersCall || (castsToUuid && varies)),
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
    markBare(value);
    if (isNull(value)) {
      // A digest always holds a NULL as it is, so it cannot take a fresh value's place.
      note(relation, column, Authorship.Source.CONSTANT);
    } else if (isConstant(value) || value.is("FuncCall")) {
      List<ColumnName> noted = note(relation, column, Authorship.Source.CONSTANT);
      constants.addAll(noted);
      skippable.addAll(always ? List.of() : noted);
      if (value.is("FuncCall")) {
        wholeCalls.computeIfAbsent(value.body(), call -> new ArrayList<>()).addAll(noted);
      }
    } else {
      note(relation, column, Authorship.Source.EXPRESSION);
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

  void call(Node call, Callee callee, Runnable walkArguments) {
    boolean random = callee.isRandom(catalog);
    if (callee.varies(catalog)) {
      varying(call);
    }
    if (callee.mayWrite() && !random) {
      callsWriter = true;
      readsWrittenValue |= argumentDepth > 0;
      call.list("args").forEach(each -> markBare(each.is("NamedArgExpr") ? each.get("arg") : each));
      inArguments(walkArguments);
    } else if (callee.cast() != null) {
      cast(call.list("args").get(0), callee.cast(), walkArguments);
    } else {
      walkArguments.run();
    }
  }

  /** A call written as a field. Its argument was walked already, so assume the worst of it. */
  Callee called(Callee callee) {
    boolean toUuid = callee.cast() != null && callee.cast().uuid();
    callsWriter |= callee.mayWrite();
    castsToUuid |= toUuid;
    readsWrittenValue |= callee.mayWrite() || toUuid;
    return callee;
  }

  /** A trigger may move a computed uuid to a column where it would pass for a fresh one. */
  void cast(Node value, DataType type, Runnable walkValue) {
    if (type.uuid() && !isConstant(value)) {
      castsToUuid = true;
      inArguments(walkValue);
    } else {
      walkValue.run();
    }
  }

  private void inArguments(Runnable walk) {
    argumentDepth++;
    inValues(walk);
    argumentDepth--;
  }

  private void markBare(Node value) {
    ClockReadings.reading(value).ifPresent(reading -> bare.add(reading.body()));
  }

  void constant(Node constant) {
    if (ClockReadings.isPresent(constant)) {
      varying(constant);
    }
  }

  void varying(Node node) {
    if (valueDepth > 0) {
      varying.add(node.body());
    }
  }

  void read(Source source) {
    readsWrittenValue |= valueDepth > 0 && source.written;
  }

  /** Returns the tables' columns that the value may go to. */
  private List<ColumnName> note(Relation relation, String column, Authorship.Source source) {
    List<ColumnName> noted = new ArrayList<>();
    for (Relation table : holders(relation)) {
      candidates(relation, column, table.shape())
          .forEach(each -> noted.add(new ColumnName(table.root(), each)));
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
}
