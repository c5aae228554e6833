package dev.countersign.guard.catalog;

import dev.countersign.guard.syntax.Parser;
import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.policy.SessionDefaults;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The database's schema at one moment, with what each agent's role may do. It never changes. */
public final class Catalog {
  /**
   * Everything that a snapshot holds.
   *
   * @param relations every user relation, also those that no agent can see
   * @param otherRelations the other names that a table's name could resolve to: sequences, indexes
   *     and system catalogs
   * @param extensionTables the oids of the tables that belong to an extension
   * @param operators those whose function is volatile or a user's
   * @param schemaUsers for each schema, the agents' roles that may use it
   */
  public record Contents(
      String version,
      String database,
      String searchPath,
      List<Relation> relations,
      Set<QualifiedName> otherRelations,
      List<Routine> routines,
      List<DataType> types,
      List<Sequence> sequences,
      Set<Long> extensionTables,
      List<Operator> operators,
      List<Hook> hooks,
      Map<String, Set<String>> schemaUsers) {}

  /** An operator and the function behind it. */
  public record Operator(QualifiedName name, long function) {}

  /**
   * A sequence.
   *
   * @param owner the serial or identity column that it fills
   * @param roles the agents' roles that may take its next value
   */
  public record Sequence(QualifiedName name, @Nullable ColumnName owner, Set<String> roles) {}

  private final Contents contents;
  private final Parser parser;
  private final SessionDefaults sessionDefaults;
  private final Map<Long, Relation> byOid = new HashMap<>();
  private final Map<QualifiedName, Relation> byName = new HashMap<>();
  private final Map<Long, List<Relation>> children = new HashMap<>();
  private final Map<QualifiedName, List<Cascade.Link>> links = new HashMap<>();
  private final Map<QualifiedName, List<Routine>> routines;
  private final Map<QualifiedName, DataType> types = new HashMap<>();
  private final Map<Long, Routine> routinesByOid = new HashMap<>();
  private final Map<Long, List<Hook>> hooks;
  private final FunctionBodies bodies;

  public Catalog(Contents contents, SessionDefaults sessionDefaults, Parser parser) {
    this.parser = parser;
    this.sessionDefaults = sessionDefaults;
    this.contents = contents;
    for (Relation relation : contents.relations()) {
      byOid.put(relation.oid(), relation);
      byName.put(relation.name(), relation);
      for (long parent : relation.parents()) {
        children.computeIfAbsent(parent, oid -> new ArrayList<>()).add(relation);
      }
    }
    contents.relations().forEach(this::addLinks);
    routines = contents.routines().stream().collect(Collectors.groupingBy(Routine::name));
    contents.types().forEach(type -> types.put(type.name(), type));
    contents.routines().forEach(routine -> routinesByOid.put(routine.oid(), routine));
    hooks = contents.hooks().stream().collect(Collectors.groupingBy(Hook::relation));
    bodies = new FunctionBodies(this, contents);
  }

  /** The parser that reads statements and function bodies against this catalog. */
  public Parser parser() {
    return parser;
  }

  /** Differs after any change to the schema or to privileges. */
  public String version() {
    return contents.version();
  }

  public String database() {
    return contents.database();
  }

  /** The text of {@code search_path} in a fresh session of this database. */
  public String searchPath() {
    return contents.searchPath();
  }

  public SessionDefaults sessionDefaults() {
    return sessionDefaults;
  }

  public Optional<Relation> relation(long oid) {
    return Optional.ofNullable(byOid.get(oid));
  }

  public Optional<Relation> relation(QualifiedName name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** In order of schema and name. */
  public Collection<Relation> relations() {
    return Collections.unmodifiableList(contents.relations());
  }

  /** A relation, then its partitions and inheritance children at every depth. */
  public List<Relation> family(Relation relation) {
    return closure(relation, this::children);
  }

  /** A relation, then the tables that it is a partition of or inherits from, at every depth. */
  public List<Relation> ancestry(Relation relation) {
    return closure(relation, each -> all(each.parents()));
  }

  /** The names of a table's {@link #ancestry}; only its own, if there is no such table. */
  public Set<QualifiedName> lineOf(QualifiedName table) {
    return relation(table)
        .map(found -> ancestry(found).stream().map(Relation::name).collect(Collectors.toSet()))
        .orElse(Set.of(table));
  }

  /** A relation, then everything whose rows a query of it can read: through views and children. */
  public List<Relation> reach(Relation relation) {
    return closure(
        relation,
        each -> Stream.concat(children(each).stream(), all(each.sources()).stream()).toList());
  }

  /** What a table's columns are for. Of a table that has been dropped, nothing is known. */
  public ColumnRoles columnRoles(QualifiedName table) {
    Relation relation = byName.get(table);
    if (relation == null) {
      return ColumnRoles.unknown(table);
    }
    Map<String, QualifiedName> references = new HashMap<>();
    for (Relation.ForeignKey key : relation.foreignKeys()) {
      relation(key.target())
          .ifPresent(target -> key.columns().forEach(each -> references.put(each, target.root())));
    }
    return new ColumnRoles(relation.shape(), references);
  }

  /** What a function can call, read and write. */
  public Reach reach(Routine routine) {
    return bodies.reach(routine);
  }

  /** The functions that a view's own query calls, other than built-in ones. */
  public List<Routine> viewFunctions(Relation view) {
    return hooks(view).stream()
        .filter(hook -> hook.kind() == Hook.Kind.VIEW)
        .flatMap(hook -> routines(hook.functions()).stream())
        .toList();
  }

  public List<Routine> routines(List<Long> oids) {
    return oids.stream().flatMap(oid -> Stream.ofNullable(routinesByOid.get(oid))).toList();
  }

  /** The overloads of one name in one schema. */
  public List<Routine> routines(QualifiedName name) {
    return routines.getOrDefault(name, List.of());
  }

  public Optional<DataType> type(QualifiedName name) {
    return Optional.ofNullable(types.get(name));
  }

  /** The foreign keys that change their own table's rows when those that they refer to change. */
  Stream<Cascade.Link> links() {
    return links.values().stream().flatMap(List::stream);
  }

  /** Those of the {@link #links} that refer to this table or to one of its partitions. */
  List<Cascade.Link> linksTo(QualifiedName root) {
    return links.getOrDefault(root, List.of());
  }

  public Contents contents() {
    return contents;
  }

  /** The functions of this name, in any schema. */
  Stream<Routine> routinesNamed(String name) {
    return bodies.routinesNamed(name);
  }

  List<Hook> hooks(Relation relation) {
    return hooks.getOrDefault(relation.oid(), List.of());
  }

  private void addLinks(Relation child) {
    for (Relation.ForeignKey key : child.foreignKeys()) {
      Relation parent = byOid.get(key.target());
      if (parent != null && (key.actsOnDelete() || key.actsOnUpdate())) {
        links
            .computeIfAbsent(parent.root(), root -> new ArrayList<>())
            .add(new Cascade.Link(child, key, parent));
      }
    }
  }

  List<Relation> children(Relation relation) {
    return children.getOrDefault(relation.oid(), List.of());
  }

  private List<Relation> all(List<Long> oids) {
    return oids.stream().flatMap(oid -> relation(oid).stream()).toList();
  }

  private static List<Relation> closure(Relation start, Function<Relation, List<Relation>> next) {
    List<Relation> found = new ArrayList<>(List.of(start));
    Set<Long> seen = new HashSet<>(Set.of(start.oid()));
    for (int i = 0; i < found.size(); i++) {
      for (Relation each : next.apply(found.get(i))) {
        if (seen.add(each.oid())) {
          found.add(each);
        }
      }
    }
    return found;
  }
}
