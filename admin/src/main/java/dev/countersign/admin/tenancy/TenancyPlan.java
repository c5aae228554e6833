package dev.countersign.admin.tenancy;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Failure;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.sandbox.tenancy.TenantTable;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The statements that bring a database's walls into line with the settings.
 *
 * @param notes what the operator should know, whether or not the steps are run
 */
public record TenancyPlan(List<Step> steps, List<String> notes) {
  private static final int LOCK_ATTEMPTS = 3;
  private static final Set<String> CONTENDED = Set.of("55P03", "40P01");

  /** One table's statements. They run in one transaction, so its wall is never half built. */
  public record Step(QualifiedName table, boolean removes, List<String> statements) {
    public String sql() {
      return "SET LOCAL lock_timeout = '1s';\nSET LOCAL search_path = pg_catalog;\n"
          + "SET LOCAL client_min_messages = warning;\n"
          + String.join(";\n", statements)
          + ";";
    }
  }

  /** The tables that were changed, and a sentence for each that could not be. */
  public record Result(
      List<QualifiedName> walled, List<QualifiedName> unwalled, List<String> failures) {}

  /**
   * Throws a {@link Failure} if the walls cannot be built as the settings say.
   *
   * @param prune whether to take down the walls of tables that the settings do not cover
   */
  public static TenancyPlan of(Connection connection, Tenancy tenancy, boolean prune)
      throws SQLException {
    Catalog catalog = Catalogs.load(connection, List.of());
    Map<Long, RowSecurity> states = RowSecurity.read(connection);
    List<TenantTable> walls = TenantTable.all(tenancy, catalog);
    List<String> obstacles =
        new ArrayList<>(WallPreconditions.find(connection, tenancy, catalog, states));
    obstacles.addAll(RecursivePolicies.find(connection, tenancy, catalog, states));
    RowSecurityOff optOuts = RowSecurityOff.find(connection, tenancy, walls, states);
    obstacles.addAll(optOuts.obstacles());
    if (!obstacles.isEmpty()) {
      throw Failure.refused(
          "No wall was changed. Mend this first:\n- " + String.join("\n- ", obstacles));
    }
    List<Step> steps = new ArrayList<>();
    List<String> notes = new ArrayList<>(optOuts.notes());
    for (TenantTable wall : walls) {
      RowSecurity state = states.get(wall.table().oid());
      if (state == null) {
        notes.add(
            wall.table().name()
                + " cannot have row-level security. Agents can reach it only through its parent.");
      } else {
        steps.add(build(wall, state, tenancy, notes));
      }
    }
    Set<Long> covered = walls.stream().map(wall -> wall.table().oid()).collect(Collectors.toSet());
    for (Relation table : catalog.relations()) {
      RowSecurity state = states.get(table.oid());
      if (state == null || !state.hasWalls() || covered.contains(table.oid())) {
        continue;
      }
      if (prune) {
        steps.add(remove(table.name(), state));
      } else {
        notes.add(
            table.name()
                + " keeps its walls, though tenancy.tables does not cover it."
                + " List it, or open it to every tenant with --prune.");
      }
    }
    return new TenancyPlan(steps, notes);
  }

  /** Takes every wall down, and leaves each table's row security as it was found. */
  public static TenancyPlan removal(Connection connection) throws SQLException {
    return of(connection, Tenancy.NONE, true);
  }

  /** The steps as a script for psql. It is safe to repeat. */
  public String script() {
    return Stream.concat(
            notes.stream().map(note -> "-- " + note.replaceAll("[\\r\\n]", " ") + "\n"),
            steps.stream().map(step -> "\nBEGIN;\n" + step.sql() + "\nCOMMIT;\n"))
        .collect(Collectors.joining());
  }

  /** Locks one table at a time, and never waits long enough to hold up the application. */
  public Result apply(Connection admin) throws SQLException {
    Result result = new Result(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Step step : steps) {
      try {
        run(admin, step);
        (step.removes() ? result.unwalled() : result.walled()).add(step.table());
      } catch (SQLException e) {
        if (isContended(e)) {
          result
              .failures()
              .add(
                  step.table()
                      + " was not changed, because another transaction kept it locked. Try again when that has ended.");
        } else if ("42501".equals(e.getSQLState())) {
          result
              .failures()
              .add(
                  step.table()
                      + " was not changed, because only its owner may. Run this again as its owner.");
        } else {
          throw e;
        }
      }
    }
    return result;
  }

  private static void run(Connection admin, Step step) throws SQLException {
    for (int attempt = 1; ; attempt++) {
      try {
        Jdbc.transaction(
            admin,
            transaction -> {
              Jdbc.script(transaction, step.sql());
              return step;
            });
        return;
      } catch (SQLException e) {
        if (!isContended(e) || attempt == LOCK_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private static boolean isContended(SQLException failure) {
    return CONTENDED.contains(String.valueOf(failure.getSQLState()));
  }

  private static Step build(
      TenantTable wall, RowSecurity state, Tenancy tenancy, List<String> notes) {
    QualifiedName table = wall.table().name();
    boolean spareOwner = state.sparesOwner(tenancy);
    List<String> sql = new ArrayList<>();
    sql.add(
        alter(
            table, "ENABLE ROW LEVEL SECURITY" + (spareOwner ? "" : ", FORCE ROW LEVEL SECURITY")));
    WallPolicies.NAMES.forEach(name -> sql.add(drop(name, table)));
    sql.addAll(new WallPolicies(wall, tenancy, state.looseColumns()).statements());
    if (state.wasOff()) {
      sql.addAll(pass(RowSecurity.PASS_ALL, table, "PUBLIC"));
    } else if (spareOwner) {
      notes.add(
          table
              + " is not forced, because that would subject its owner to your restrictive policies. Functions that run as its owner pass its walls.");
    } else if (state.ownerWasExempt()) {
      sql.addAll(pass(RowSecurity.PASS_OWNER, table, Sql.identifier(state.owner())));
    }
    if (state.wasOff() && !state.permissive().isEmpty()) {
      notes.add(
          table
              + " has policies of yours that are not in force, since its row security was off. To put them in force: DROP POLICY "
              + RowSecurity.PASS_ALL
              + " ON "
              + table
              + ";");
    } else if (!state.wasOff() && state.permissive().isEmpty()) {
      notes.add(
          table
              + " has row security and no permissive policy of yours, so agents see none of its rows. To let in all whom the walls admit: CREATE POLICY everyone ON "
              + table
              + " USING (true);");
    }
    return new Step(table, false, sql);
  }

  private static Step remove(QualifiedName table, RowSecurity state) {
    List<String> sql = new ArrayList<>();
    WallPolicies.NAMES.forEach(name -> sql.add(drop(name, table)));
    // Restrictive policies that the user has added since must stay in force, and need the pass.
    if (state.wasOff() && state.restrictive().isEmpty()) {
      sql.add(drop(RowSecurity.PASS_ALL, table));
      sql.add(alter(table, "DISABLE ROW LEVEL SECURITY, NO FORCE ROW LEVEL SECURITY"));
    } else if (state.ours().contains(RowSecurity.PASS_OWNER)) {
      sql.add(drop(RowSecurity.PASS_OWNER, table));
      sql.add(alter(table, "NO FORCE ROW LEVEL SECURITY"));
    }
    return new Step(table, true, sql);
  }

  private static List<String> pass(String name, QualifiedName table, String role) {
    return List.of(
        drop(name, table),
        "CREATE POLICY " + name + " ON " + table + " TO " + role + " USING (true)");
  }

  private static String drop(String policy, QualifiedName table) {
    return "DROP POLICY IF EXISTS " + policy + " ON " + table;
  }

  private static String alter(QualifiedName table, String action) {
    return "ALTER TABLE ONLY " + table + " " + action;
  }
}
