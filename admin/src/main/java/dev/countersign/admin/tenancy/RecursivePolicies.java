package dev.countersign.admin.tenancy;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.sandbox.tenancy.TenantTable;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the policies that PostgreSQL would refuse as infinite recursion once the walls are built.
 *
 * <p>It refuses when a policy's subqueries lead back to the same table, and that table's policies
 * for reading have a subquery too, as every wall does. Following the catalog covers every role,
 * where a trial query would need the right to become each of them.
 */
final class RecursivePolicies {
  /** SQL for the oids of the relations in a stored query tree. */
  private static final String READS =
      "ARRAY(SELECT DISTINCT m[1] FROM regexp_matches(%s, ':relid ([0-9]+) ', 'g') m ORDER BY 1)";

  /** The user's policies that have a subquery. Superusers and BYPASSRLS roles meet none. */
  private static final String POLICIES =
      """
      SELECT polrelid::bigint, polname::text, polcmd IN ('r', '*'), %s AS to_read, %s AS to_write,
        ARRAY(SELECT r.rolname::text FROM pg_roles r WHERE NOT r.rolsuper AND NOT r.rolbypassrls AND EXISTS (
          SELECT FROM unnest(polroles) g WHERE CASE WHEN g = 0 THEN true ELSE pg_has_role(r.oid, g, 'USAGE') END)) AS roles,
        ARRAY(SELECT r.rolname::text FROM pg_roles r WHERE pg_has_role(r.oid, c.relowner, 'USAGE')) AS owners
      FROM pg_policy JOIN pg_class c ON c.oid = polrelid
      WHERE strpos(concat(polqual, polwithcheck), '{SUBLINK ') > 0 AND polname <> ALL (?::text[])
      ORDER BY 1, 2
      """
          .formatted(READS.formatted("polqual::text"), READS.formatted("polwithcheck::text"));

  private static final String VIEWS =
      """
      SELECT c.oid::bigint, pg_get_userbyid(c.relowner), %s AS reads
      FROM pg_class c JOIN pg_rewrite ON ev_class = c.oid AND ev_type = '1'
      WHERE c.relkind = 'v' AND c.oid >= 16384
      """
          .formatted(READS.formatted("ev_action::text"));

  /** {@code roles} are those that it will hold once the walls are built. */
  private record Policy(
      long table,
      String name,
      boolean forSelect,
      List<Long> using,
      List<Long> withCheck,
      Set<String> roles) {}

  private record View(long oid, String owner, List<Long> reads) {}

  /** A relation read with a role's rights, and whether the way to it has passed a walled table. */
  private record Visit(long relation, String role, boolean pastWall) {}

  private final Tenancy tenancy;
  private final Catalog catalog;
  private final Map<Long, RowSecurity> states;
  private final Set<Long> walled;
  private final Map<Long, List<Policy>> policies = new HashMap<>();
  private final Map<Long, View> views = new HashMap<>();

  /** For each table that stays unforced, the roles that have its owner's rights. */
  private final Map<Long, List<String>> exempt = new HashMap<>();

  private final Set<String> bypassing = new HashSet<>();

  private RecursivePolicies(Tenancy tenancy, Catalog catalog, Map<Long, RowSecurity> states) {
    this.tenancy = tenancy;
    this.catalog = catalog;
    this.states = states;
    walled =
        TenantTable.all(tenancy, catalog).stream()
            .map(wall -> wall.table().oid())
            .collect(Collectors.toSet());
  }

  /** A sentence for each, with its remedy. */
  static List<String> find(
      Connection connection, Tenancy tenancy, Catalog catalog, Map<Long, RowSecurity> states)
      throws SQLException {
    RecursivePolicies search = new RecursivePolicies(tenancy, catalog, states);
    List<Policy> all = Jdbc.query(connection, POLICIES, search::policy, WallPolicies.NAMES);
    if (all.isEmpty() || search.walled.isEmpty()) {
      return List.of();
    }
    search.policies.putAll(all.stream().collect(Collectors.groupingBy(Policy::table)));
    Jdbc.query(
            connection,
            VIEWS,
            row -> new View(row.getLong(1), row.getString(2), oids(row, "reads")))
        .forEach(view -> search.views.put(view.oid(), view));
    search.bypassing.addAll(
        Jdbc.query(
            connection,
            "SELECT rolname FROM pg_roles WHERE rolsuper OR rolbypassrls",
            row -> row.getString(1)));
    List<String> found = new ArrayList<>();
    for (Policy policy : all) {
      policy.roles().stream()
          .sorted()
          .flatMap(caller -> search.new Trip(policy, caller).start().stream())
          .findFirst()
          .ifPresent(way -> found.add(search.describe(policy, way)));
    }
    return found;
  }

  private Policy policy(ResultSet row) throws SQLException {
    long table = row.getLong(1);
    Set<String> roles = new HashSet<>(Jdbc.texts(row, "roles"));
    RowSecurity state = states.get(table);
    if (state == null || !(state.enabled() || walled.contains(table))) {
      roles.clear();
    } else if (walled.contains(table) ? state.sparesOwner(tenancy) : !state.forced()) {
      List<String> owners = Jdbc.texts(row, "owners");
      exempt.put(table, owners);
      owners.forEach(roles::remove);
    }
    List<Long> using = oids(row, "to_read");
    return new Policy(
        table, row.getString(2), row.getBoolean(3), using, oids(row, "to_write"), roles);
  }

  private static List<Long> oids(ResultSet row, String column) throws SQLException {
    return Jdbc.texts(row, column).stream().map(Long::valueOf).toList();
  }

  private String describe(Policy policy, List<Long> way) {
    return "The policy "
        + Sql.identifier(policy.name())
        + " on "
        + name(policy.table())
        + " queries its own table"
        + (way.isEmpty()
            ? ""
            : way.stream().map(this::name).collect(Collectors.joining(", ", " by way of ", "")))
        + ", which PostgreSQL refuses as recursion beside a wall. Move that query into a function.";
  }

  private String name(long oid) {
    return catalog.relation(oid).map(each -> each.name().toString()).orElse("relation " + oid);
  }

  /** The search from one policy, in one role's session. */
  private final class Trip {
    private final Policy origin;
    private final String caller;
    private final Set<Visit> seen = new HashSet<>();

    Trip(Policy origin, String caller) {
      this.origin = origin;
      this.caller = caller;
    }

    /** The relations between the policy and its own table, if it comes back there. */
    Optional<List<Long>> start() {
      List<Long> reads =
          Stream.concat(origin.using().stream(), origin.withCheck().stream()).toList();
      return follow(reads, caller, walled.contains(origin.table()), List.of());
    }

    private Optional<List<Long>> follow(
        List<Long> reads, String role, boolean pastWall, List<Long> way) {
      for (long relation : reads) {
        Visit visit = new Visit(relation, role, pastWall);
        // Before PostgreSQL 16, a view's query tree names the view itself.
        boolean itself = views.containsKey(relation) && way.contains(relation);
        Optional<List<Long>> found =
            !itself && seen.add(visit) ? enter(visit, way) : Optional.empty();
        if (found.isPresent()) {
          return found;
        }
      }
      return Optional.empty();
    }

    private Optional<List<Long>> enter(Visit visit, List<Long> way) {
      long relation = visit.relation();
      List<Long> longer = Stream.concat(way.stream(), Stream.of(relation)).toList();
      View view = views.get(relation);
      if (view != null) {
        boolean invoker = catalog.relation(relation).filter(Relation::securityInvoker).isPresent();
        return follow(view.reads(), invoker ? caller : view.owner(), visit.pastWall(), longer);
      }
      List<Policy> met =
          policies.getOrDefault(relation, List.of()).stream()
              .filter(each -> each.forSelect() && each.roles().contains(visit.role()))
              .toList();
      if (relation == origin.table()) {
        boolean meetsWall =
            walled.contains(relation)
                && !bypassing.contains(visit.role())
                && !exempt.getOrDefault(relation, List.of()).contains(visit.role());
        return meetsWall || (visit.pastWall() && !met.isEmpty())
            ? Optional.of(way)
            : Optional.empty();
      }
      return follow(
          met.stream().flatMap(each -> each.using().stream()).toList(),
          visit.role(),
          visit.pastWall() || walled.contains(relation),
          longer);
    }
  }
}
