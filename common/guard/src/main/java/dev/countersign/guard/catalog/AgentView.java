package dev.countersign.guard.catalog;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Tenancy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a catalog that one agent may know of. To that agent, nothing else exists. */
public final class AgentView {
  public static final String SYSTEM_SCHEMA = "pg_catalog";
  private static final Pattern PATH_ENTRY = Pattern.compile("\"((?:[^\"]|\"\")*+)\"|([^,\\s]++)");

  private final Catalog catalog;
  private final AgentPolicy agent;
  private final Policy policy;
  private final MaskedColumns personal;
  private final MaskedColumns masks;
  private final Tenancy tenancy;
  private final List<String> path;
  private final Set<QualifiedName> denied;
  private final Set<QualifiedName> walled;
  private final List<Relation> unlisted;
  private final List<CrossingKey> crossingKeys;
  private final Map<QualifiedName, Relation> visible = new LinkedHashMap<>();
  private final Map<Class<?>, Object> derived = new ConcurrentHashMap<>();
  private volatile @Nullable Set<String> fieldNames;

  public AgentView(Catalog catalog, AgentPolicy agent, Policy policy, MaskedColumns masks) {
    this.catalog = catalog;
    this.personal = masks;
    this.masks = agent.seesPersonalData() ? MaskedColumns.none(catalog) : masks;
    this.agent = agent;
    this.policy = policy;
    tenancy = policy.tenancy();
    path = effectivePath();
    denied = families(agent.deniedRelations());
    walled = families(tenancy.tables().stream().map(Tenancy.Table::name).toList());
    unlisted =
        UnlistedTables.find(catalog, tenancy).stream().map(UnlistedTables.Unlisted::table).toList();
    crossingKeys = CrossingKey.all(this);
    for (Relation relation : catalog.relations()) {
      if (canSeeSchema(relation.name().schema())
          && relation.grants().containsKey(agent.role())
          && !denied.contains(relation.name())) {
        visible.put(relation.name(), relation);
      }
    }
  }

  public Catalog catalog() {
    return catalog;
  }

  public AgentPolicy agent() {
    return agent;
  }

  /** Whether this is the view that these policies give. */
  public boolean isFor(AgentPolicy otherAgent, Policy otherPolicy) {
    return agent.equals(otherAgent)
        && tenancy.equals(otherPolicy.tenancy())
        && policy.outsideTriggers().equals(otherPolicy.outsideTriggers());
  }

  /** The visible columns whose values this agent is not shown. */
  public MaskedColumns masks() {
    return masks;
  }

  /** A table's columns that hold personal data, whether or not this agent is shown them. */
  public Set<String> personalColumns(Relation table) {
    return personal.of(table);
  }

  public FunctionRules functions() {
    return derived(FunctionRules.class, () -> new FunctionRules(this));
  }

  public OutsideEffects outsideEffects() {
    return derived(
        OutsideEffects.class, () -> new OutsideEffects(catalog, policy.outsideTriggers()));
  }

  public Tenancy tenancy() {
    return tenancy;
  }

  public boolean canSee(QualifiedName relation) {
    return visible.containsKey(relation);
  }

  public boolean canSee(ColumnName column) {
    Relation relation = visible.get(column.table());
    return relation != null && columns(relation).contains(column.column());
  }

  /** Whether the policy denies this table, or one that it is a partition or a child of. */
  public boolean isDenied(QualifiedName relation) {
    return denied.contains(relation) || agent.deniedRelations().contains(relation);
  }

  /** Whether this table, or one that it is a partition or a child of, is in tenancy.tables. */
  public boolean isWalled(QualifiedName relation) {
    return walled.contains(relation);
  }

  /** The tables that have the tenant column and that the tenancy settings do not mention. */
  public List<Relation> unlistedTables() {
    return unlisted;
  }

  /** The foreign keys whose actions can leave this agent's tenant or workspace. */
  public List<CrossingKey> crossingKeys() {
    return crossingKeys;
  }

  /** Whether a table of this name, in any schema, holds the rows of several tenants. */
  public boolean isTenantTableName(String name) {
    return Stream.concat(walled.stream(), unlisted.stream().map(Relation::name))
        .anyMatch(table -> table.name().equals(name));
  }

  /**
   * Whether a query of this relation reads a table in tenancy.tables, whose statistics are all
   * tenants'.
   */
  public boolean reachesWalled(Relation relation) {
    return catalog.reach(relation).stream().anyMatch(each -> walled.contains(each.name()));
  }

  public boolean canSeeSchema(String schema) {
    return agent.allowedSchemas().contains(schema) && !isReserved(schema) && canUse(schema);
  }

  /** The visible relations, in order of schema and name. */
  public Collection<Relation> relations() {
    return Collections.unmodifiableCollection(visible.values());
  }

  public Optional<Relation> relation(QualifiedName name) {
    return Optional.ofNullable(visible.get(name));
  }

  /** A relation's visible columns, in order. */
  public List<String> columns(Relation relation) {
    Relation.Grant grant = grant(relation);
    return relation.columnNames().stream().filter(grant::shows).toList();
  }

  public Relation.Grant grant(Relation relation) {
    return relation.grants().getOrDefault(agent.role(), Relation.Grant.NONE);
  }

  /** A relation's indexes that are on visible columns only. */
  public List<Relation.Index> indexes(Relation relation) {
    List<String> columns = columns(relation);
    return relation.indexes().stream()
        .filter(index -> canSee(relation.name()) && columns.containsAll(index.uses()))
        .toList();
  }

  /** A relation's foreign keys that are visible at both ends. */
  public List<Relation.ForeignKey> foreignKeys(Relation relation) {
    return relation.foreignKeys().stream()
        .filter(
            key ->
                shows(relation, key.columns())
                    && catalog
                        .relation(key.target())
                        .filter(target -> shows(target, key.targetColumns()))
                        .isPresent())
        .toList();
  }

  /** Whether text from the database, such as a column's default, names something hidden. */
  public boolean mentionsHidden(String text) {
    return hiddenNames().occurIn(text, Set.of());
  }

  /** A name as the agent would write it: bare if the search path finds it. */
  public String shortName(QualifiedName name) {
    return onPath(name.name()).filter(found -> found.name().equals(name)).isPresent()
        ? Sql.identifier(name.name())
        : name.toString();
  }

  /** Why a visible relation may not be used, if it would lead around the policy. */
  public Optional<Problem> obstacle(Relation relation) {
    if (denied.isEmpty() && walled.isEmpty()) {
      return Optional.empty();
    }
    List<Relation> reached = catalog.reach(relation);
    String name = shortName(relation.name());
    if (reached.stream().anyMatch(each -> denied.contains(each.name()))
        || reached.stream()
            .flatMap(each -> catalog.viewFunctions(each).stream())
            .anyMatch(functions()::opensDeniedTable)) {
      return Optional.of(
          Problem.of(
              Reason.DENIED_RELATION,
              name + " reaches a table that this agent may not use",
              "Use the tables that the catalog lists."));
    }
    for (Relation table : unlisted) {
      if (reached.stream().anyMatch(each -> each.oid() == table.oid())) {
        return Optional.of(
            UnlistedTables.problem(
                canSee(table.name()) ? shortName(table.name()) : "a table behind " + name));
      }
    }
    if (reached.stream().anyMatch(this::skipsWalls)) {
      return Optional.of(
          Problem.of(
              Reason.DENIED_RELATION,
              name + " would read a tenant's table without its row-level security",
              "Use the table itself, or ask an operator to make the view security_invoker."));
    }
    return Optional.empty();
  }

  /** The schemas that PostgreSQL searches for this role, in order. */
  public List<String> path() {
    return path;
  }

  /** The first visible relation of this name on the search path. */
  Optional<Relation> onPath(String name) {
    return path.stream()
        .flatMap(schema -> relation(new QualifiedName(schema, name)).stream())
        .findFirst();
  }

  /** The entries of tenancy.tables that apply to a table: its own, and its ancestors'. */
  public List<Tenancy.Table> walls(Relation table) {
    return isWalled(table.name())
        ? catalog.ancestry(table).stream()
            .flatMap(each -> tenancy.table(each.name()).stream())
            .toList()
        : List.of();
  }

  /** The tenant column, then the workspace column if it binds this agent. */
  public List<String> wallColumns(Tenancy.Table wall) {
    String workspace = wall.workspaceColumn();
    return workspace == null || agent.allWorkspaces()
        ? List.of(wall.tenantColumn())
        : List.of(wall.tenantColumn(), workspace);
  }

  boolean canUse(String schema) {
    return catalog.contents().schemaUsers().getOrDefault(schema, Set.of()).contains(agent.role());
  }

  /** Whether the agent knows of this schema, if only for the sake of an extension in it. */
  public boolean canQualifyWith(String schema) {
    return schema.equals(SYSTEM_SCHEMA)
        || canSeeSchema(schema)
        || catalog.contents().routines().stream()
            .anyMatch(
                routine ->
                    routine.name().schema().equals(schema)
                        && routine.origin() == Origin.EXTENSION
                        && canSee(routine));
  }

  public boolean canSee(Routine routine) {
    return routine.origin() == Origin.BUILT_IN
        || (routine.roles().contains(agent.role())
            && (agent.allowedFunctions().contains(routine.name())
                ? canUse(routine.name().schema())
                : canSee(routine.name(), routine.origin())));
  }

  public boolean canSee(DataType type) {
    return type.relation() != 0
        ? catalog.relation(type.relation()).filter(table -> canSee(table.name())).isPresent()
        : canSee(type.name(), type.origin());
  }

  /** Every name that a field of some visible row type has. */
  public Set<String> fieldNames() {
    Set<String> names = fieldNames;
    if (names == null) {
      names = new HashSet<>();
      for (Relation relation : visible.values()) {
        names.addAll(columns(relation));
      }
      Catalog.Contents all = catalog.contents();
      all.types().stream().filter(this::canSee).map(DataType::fields).forEach(names::addAll);
      all.routines().stream().filter(this::canSee).map(Routine::columns).forEach(names::addAll);
      fieldNames = names;
    }
    return names;
  }

  public HiddenNames hiddenNames() {
    return derived(HiddenNames.class, () -> new HiddenNames(this));
  }

  /** Something that is worked out from this view when first needed, and kept as long as it is. */
  public <T> T derived(Class<T> type, Supplier<T> make) {
    if (!derived.containsKey(type)) {
      // Not computeIfAbsent, since making one may ask for another.
      derived.putIfAbsent(type, make.get());
    }
    return type.cast(Objects.requireNonNull(derived.get(type)));
  }

  private boolean canSee(QualifiedName name, Origin origin) {
    return switch (origin) {
      case BUILT_IN -> true;
      case EXTENSION -> canUse(name.schema());
      case USER -> canSeeSchema(name.schema());
    };
  }

  /**
   * A view reads with its owner's rights, and a parent applies its own policies to its children.
   */
  private boolean skipsWalls(Relation relation) {
    boolean passesRightsOn = relation.securityInvoker() || walled.contains(relation.name());
    return !passesRightsOn && reachesWalled(relation);
  }

  private boolean shows(Relation relation, List<String> columns) {
    return canSee(relation.name()) && columns.stream().allMatch(grant(relation)::shows);
  }

  private static boolean isReserved(String schema) {
    return schema.startsWith("pg_")
        || schema.equals("information_schema")
        || schema.startsWith("countersign");
  }

  private Set<QualifiedName> families(Collection<QualifiedName> names) {
    return names.stream()
        .flatMap(name -> catalog.relation(name).stream())
        .flatMap(relation -> catalog.family(relation).stream())
        .map(Relation::name)
        .collect(Collectors.toSet());
  }

  private List<String> effectivePath() {
    Set<String> schemas = new LinkedHashSet<>();
    Matcher entry = PATH_ENTRY.matcher(catalog.searchPath());
    while (entry.find()) {
      String name =
          entry.group(1) != null
              ? entry.group(1).replace("\"\"", "\"")
              : entry.group(2).toLowerCase(Locale.ROOT);
      schemas.add(name.equals("$user") ? agent.role() : name);
    }
    List<String> usable = new ArrayList<>(schemas);
    usable.removeIf(schema -> !canUse(schema));
    if (!usable.contains(SYSTEM_SCHEMA)) {
      usable.add(0, SYSTEM_SCHEMA);
    }
    return List.copyOf(usable);
  }
}
