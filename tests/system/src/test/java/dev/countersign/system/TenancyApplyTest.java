package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.admin.tenancy.TenancyChecks;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the walls do to a database and to its own application. No service runs. */
class TenancyApplyTest {
  private static final String SCHEMA =
      """
      CREATE ROLE $role_app; CREATE ROLE $role_owner; CREATE ROLE $role_sweeper IN ROLE $role_app;
      CREATE TABLE note (id int PRIMARY KEY, org int, desk text);
      CREATE INDEX note_org ON note (org);
      INSERT INTO note VALUES (1, 1, 'red'), (2, 1, 'blue'), (3, 1, 'green'), (4, 2, 'red');
      ALTER TABLE note OWNER TO $role_owner;
      GRANT ALL ON note TO $role, $role_app;
      """;
  private static final String BOTH = "public.note: {tenant_column: org, workspace_column: desk}";
  private static final String NOTES = "SELECT id FROM note ORDER BY id";
  private static final String RED = "SET app.tenant_id = '1'; SET app.workspace_id = 'red';";
  private static final String STATE =
      "SELECT relrowsecurity, relforcerowsecurity, ARRAY(SELECT polname FROM pg_policy WHERE polrelid = c.oid ORDER BY 1) FROM pg_class c WHERE relname = 'note'";

  private final Rig rig = Rig.install(SCHEMA, settings("", BOTH));

  private static String settings(String options, String tables) {
    return "agents: {bot: {role: $role}}\ntenancy: {" + options + " tables: {" + tables + "}}\n";
  }

  @AfterEach
  void close() {
    rig.close();
  }

  private Rig.Output apply(String options, String tables, String... flags) {
    rig.writeSettings(settings(options, tables));
    return Tenants.apply(rig, flags);
  }

  /** Runs a query as one of the application's roles, and keeps nothing that it writes. */
  private List<String> as(String role, String setup, String sql) throws SQLException {
    try (Connection connection = rig.database().connect()) {
      connection.setAutoCommit(false);
      Jdbc.script(connection, "SET ROLE " + rig.role() + role + ";" + setup);
      return Jdbc.query(connection, sql, row -> row.getString(1));
    }
  }

  private List<String> findings() throws SQLException {
    return rig
        .as(
            Login.OPERATOR,
            connection -> TenancyChecks.findings(connection, rig.settings().policy()))
        .stream()
        .map(finding -> finding.problem() + " " + finding.mend())
        .toList();
  }

  @Test
  void repeatsSwitchesShapeAndComesDownOnlyWhenAsked() throws SQLException {
    String script = rig.cli("tenancy", "sql").ok();
    assertThat(rig.query(STATE)).isEqualTo("f|f|{}");
    rig.execute(script + script);
    String printed = rig.query("SELECT * FROM pg_policies ORDER BY policyname");
    Tenants.apply(rig).ok();
    assertThat(rig.query("SELECT * FROM pg_policies ORDER BY policyname")).isEqualTo(printed);
    assertThat(rig.query(STATE))
        .isEqualTo(
            "t|t|{countersign_pass_all,countersign_wall_delete,countersign_wall_insert,countersign_wall_select,countersign_wall_update}");
    for (String role : List.of("", "_app", "_owner")) {
      assertThat(as(role, "", NOTES)).hasSize(4);
    }
    assertThat(as("_app", "", "EXPLAIN (COSTS OFF) SELECT * FROM note"))
        .containsExactly("Seq Scan on note");

    apply("", "public.note: {tenant_column: org}").ok();
    assertThat(rig.query(STATE)).isEqualTo("t|t|{countersign_pass_all,countersign_wall}");
    assertThat(rig.as(Login.OPERATOR, Policies::current).policy())
        .isEqualTo(rig.settings().policy());

    assertThat(apply("", "").err()).contains("public.note keeps its walls");
    assertThat(rig.query(STATE)).isEqualTo("t|t|{countersign_pass_all,countersign_wall}");
    apply("", "", "--prune").ok();
    assertThat(rig.query(STATE)).isEqualTo("f|f|{}");
  }

  @Test
  void theUsersOwnPoliciesNeitherWidenNorCatchTheOwner() throws SQLException {
    rig.execute(
        "ALTER TABLE note ENABLE ROW LEVEL SECURITY; CREATE POLICY low ON note USING (id < 3)");
    for (int run = 0; run < 2; run++) {
      Tenants.apply(rig).ok();
      assertThat(as("_app", "", NOTES)).containsExactly("1", "2");
      assertThat(as("_owner", "", NOTES)).hasSize(4);
      rig.execute("ALTER TABLE note DISABLE ROW LEVEL SECURITY");
    }
    Tenants.apply(rig).ok();
    apply("", "", "--prune").ok();
    assertThat(rig.query(STATE)).isEqualTo("t|f|{low}");

    rig.execute("CREATE POLICY odd ON note AS RESTRICTIVE USING (id % 2 = 1)");
    assertThat(apply("", BOTH).err()).contains("is not forced");
    assertThat(as("_app", "", NOTES)).containsExactly("1");
    assertThat(as("_owner", "", NOTES)).hasSize(4);
  }

  @Test
  void scopeEveryoneWallsTheApplicationAndNoBypassCrossesATenant() throws SQLException {
    String sweep = "SET app.all_workspaces = on;";
    apply("scope: everyone,", BOTH).ok();
    assertThat(as("_app", "", NOTES)).isEmpty();
    assertThat(as("_owner", "", NOTES)).isEmpty();
    assertThat(as("_app", RED + "SET app.tenant_id = 'acme'", NOTES)).isEmpty();
    assertThat(as("_app", RED + sweep, NOTES)).containsExactly("1");
    String reader = RED + "SET app.read_workspaces = 'x, blue';";
    assertThat(as("_app", reader, NOTES)).containsExactly("1", "2");
    assertThat(as("_app", reader, "DELETE FROM note RETURNING id")).containsExactly("1");
    assertThatThrownBy(() -> as("_app", reader, "UPDATE note SET desk = 'blue' RETURNING id"))
        .hasMessageContaining("row-level security");

    apply("scope: everyone, bypass: {setting: true},", BOTH).ok();
    assertThat(as("_app", RED, NOTES)).containsExactly("1");
    assertThat(as("_app", RED + sweep, NOTES)).containsExactly("1", "2", "3");
    assertThat(as("_app", sweep, NOTES)).isEmpty();

    apply("scope: everyone, bypass: {role: $role_sweeper},", BOTH).ok();
    assertThat(as("_app", RED + sweep, NOTES)).containsExactly("1");
    assertThat(as("_sweeper", RED, NOTES)).containsExactly("1", "2", "3");
    assertThat(findings()).isEmpty();
    rig.writeSettings(settings("", BOTH));
    assertThat(findings()).singleElement().asString().contains("another scope");
  }

  @Test
  void anAgentsWallIsEvaluatedOnceUsesAnIndexAndAllowsParallelPlans() throws SQLException {
    rig.execute(
        "INSERT INTO note SELECT i, i / 10, 'red' FROM generate_series(100, 20000) i; ANALYZE note");
    Tenants.apply(rig).ok();
    try (Connection session = rig.database().connect()) {
      String login = rig.settings().installation().login(Login.PROPOSER);
      session.setAutoCommit(false);
      Jdbc.script(
          session, "GRANT SELECT ON note TO " + login + "; SET SESSION AUTHORIZATION " + login);
      assertThat(Jdbc.query(session, NOTES, row -> row.getInt(1))).isEmpty();
      Jdbc.script(
          session,
          "RESET SESSION AUTHORIZATION; INSERT INTO countersign_state.context VALUES (pg_current_xact_id(), '42', 'red', '{red}', false);"
              + "SET SESSION AUTHORIZATION "
              + login);
      String explain = "EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT * FROM note";
      String plan = String.join("\n", Jdbc.query(session, explain, row -> row.getString(1)));
      assertThat(plan)
          .contains("note_org", "Index Cond: (org = ", "InitPlan")
          .doesNotContain("SubPlan", "countersign")
          .doesNotContainPattern("loops=(?!1\\))");

      Jdbc.script(
          session,
          "SET enable_indexscan = off; SET enable_bitmapscan = off; SET parallel_setup_cost = 0;"
              + "SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off");
      assertThat(Jdbc.query(session, explain, row -> row.getString(1)))
          .anyMatch(line -> line.contains("Parallel Seq Scan"));
      assertThat(Jdbc.query(session, NOTES, row -> row.getInt(1)))
          .hasSize(10)
          .allMatch(id -> id / 10 == 42);
    }
  }

  @Test
  void refusesWhatItCannotWallSafely() {
    rig.execute(
        """
        CREATE VIEW seen AS SELECT * FROM note;
        CREATE POLICY dormant ON note AS RESTRICTIVE USING (false);
        CREATE POLICY nested ON note FOR INSERT WITH CHECK (EXISTS (SELECT FROM note));
        """);
    Rig.Output output =
        apply(
            "bypass: {role: nobody_at_all},",
            "public.note: {tenant_column: orgs}, public.seen: {tenant_column: org}, public.gone: {tenant_column: org}");
    assertThat(output.status()).isEqualTo(1);
    assertThat(output.err())
        .contains(
            "no stored column orgs",
            "public.seen is a view",
            "public.gone does not exist",
            "policy dormant",
            "policy nested",
            "nobody_at_all does not exist");
    assertThat(rig.query(STATE)).isEqualTo("f|f|{dormant,nested}");
  }

  @Test
  void refusesPoliciesThatTheWallsWouldMakeRecursive() throws SQLException {
    String update = "UPDATE note SET desk = desk RETURNING id";
    rig.execute(
        """
        CREATE TABLE member AS SELECT id FROM note;
        CREATE VIEW listed AS SELECT id FROM note;
        ALTER VIEW listed OWNER TO $role_owner;
        GRANT SELECT ON member, listed TO PUBLIC;
        ALTER TABLE note ENABLE ROW LEVEL SECURITY;
        ALTER TABLE member ENABLE ROW LEVEL SECURITY;
        CREATE POLICY reading ON note FOR SELECT USING (true);
        CREATE POLICY by_member ON note FOR UPDATE TO $role_app USING (id IN (SELECT id FROM member));
        CREATE POLICY by_view ON note FOR UPDATE USING (id IN (SELECT id FROM listed));
        CREATE POLICY of_note ON member FOR SELECT USING (id IN (SELECT id FROM note));
        """);
    assertThat(as("_app", "", update)).hasSize(4);
    Rig.Output refused = Tenants.apply(rig);
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err())
        .contains(
            "by_member on public.note queries its own table by way of public.member",
            "by_view on public.note queries its own table by way of public.listed")
        .doesNotContain("of_note");

    // No role meets both policies, and row security does not hold a superuser's view.
    rig.execute("ALTER POLICY of_note ON member TO $role; ALTER VIEW listed OWNER TO CURRENT_USER");
    Tenants.apply(rig).ok();
    assertThat(as("_app", "", update)).hasSize(4);
    rig.execute("ALTER POLICY of_note ON member TO PUBLIC");
    assertThatThrownBy(() -> as("_app", "", update)).hasMessageContaining("infinite recursion");
  }

  @Test
  void refusesOrNamesWhatTurnsRowSecurityOff() throws SQLException {
    rig.execute(
        """
        ALTER TABLE note ENABLE ROW LEVEL SECURITY;
        CREATE FUNCTION total() RETURNS bigint LANGUAGE sql SECURITY DEFINER SET row_security = off
          AS 'SELECT count(*) FROM public.note';
        CREATE FUNCTION exempt() RETURNS bigint LANGUAGE sql SECURITY DEFINER SET row_security = off
          AS 'SELECT count(*) FROM public.note';
        CREATE FUNCTION sweep() RETURNS void LANGUAGE plpgsql AS 'BEGIN SET LOCAL row_security TO off; END';
        ALTER FUNCTION total OWNER TO $role_owner;
        ALTER ROLE $role_owner SET row_security = off;
        """);
    assertThat(as("_app", "", "SELECT total()")).containsExactly("4");
    Rig.Output refused = Tenants.apply(rig);
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err()).contains("public.total()", "public.note").doesNotContain("exempt");
    assertThat(rig.query(STATE)).isEqualTo("t|f|{}");

    rig.execute("ALTER ROUTINE public.total() RESET row_security");
    Rig.Output applied = Tenants.apply(rig);
    applied.ok();
    assertThat(applied.err()).contains("public.sweep()", "role " + rig.role() + "_owner");
    assertThat(as("_app", "", "SELECT total() + exempt()")).containsExactly("8");
  }

  @Test
  void theAuditNamesEachWayRoundTheWalls() throws SQLException {
    assertThat(findings()).singleElement().asString().contains("public.note", "tenancy apply");
    Tenants.apply(rig).ok();
    assertThat(findings()).isEmpty();
    rig.execute(
        """
        CREATE TABLE memo (org int);
        CREATE TABLE late () INHERITS (note);
        CREATE VIEW open_view AS SELECT * FROM note;
        CREATE VIEW fair_view WITH (security_invoker) AS SELECT * FROM note;
        ALTER ROLE $role_app BYPASSRLS;
        GRANT $role_owner TO $role;
        """);
    assertThat(findings())
        .satisfiesExactly(
            late -> assertThat(late).startsWith("public.late"),
            memo ->
                assertThat(memo)
                    .startsWith("public.memo has the tenant column org and is not listed"),
            view ->
                assertThat(view)
                    .endsWith("ALTER VIEW public.open_view SET (security_invoker = true);"),
            role -> assertThat(role).endsWith(rig.role() + "_app NOBYPASSRLS;"),
            owner -> assertThat(owner).contains("rights of the owner of public.note"));
  }
}
