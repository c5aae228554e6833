package dev.countersign.sandbox.catalog;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Profile;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.testing.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One schema in two databases, which differ only in what the agent cannot see. */
record Library(LocalDatabase database, AgentView view) {
  static final String ROLE = "library_agent";
  static final Library WITH_HIDDEN = create(true);
  static final Library WITHOUT_HIDDEN = create(false);

  static Library create(boolean hidden) {
    LocalDatabase database = TestServers.newDatabase();
    database.execute(
        "DO $$ BEGIN CREATE ROLE " + ROLE + "; EXCEPTION WHEN duplicate_object THEN END $$");
    database.execute(
        (text("library.sql") + (hidden ? text("hidden.sql") : "")).replace(":agent", ROLE));
    database.execute("ALTER DATABASE " + database.name() + " SET search_path = vault, public");
    return new Library(database, null).reloaded(Tenancy.NONE);
  }

  static AgentPolicy agent() {
    return new AgentPolicy(
        "bot",
        ROLE,
        Profile.ADMIN,
        List.of("public", "annex"),
        Set.of(QualifiedName.parse("public.clerk")),
        Set.of(QualifiedName.parse("public.renew")),
        Map.of(),
        true,
        true,
        false,
        true,
        true,
        false,
        AgentLimits.DEFAULTS,
        Duration.ofDays(1),
        List.of(),
        Map.of(),
        Set.of(),
        0);
  }

  static Policy policy(Tenancy tenancy, String... outsideTriggers) {
    return new Policy(Map.of("bot", agent()), tenancy, null, Set.of(), List.of(outsideTriggers));
  }

  Library allowing(String... outsideTriggers) {
    return new Library(
        database, new AgentView(view.catalog(), agent(), policy(Tenancy.NONE, outsideTriggers)));
  }

  static String text(String resource) {
    try (InputStream in = Library.class.getResourceAsStream(resource)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Library reloaded(Tenancy tenancy) {
    try (Connection connection = database.connect()) {
      return new Library(
          database,
          new AgentView(Catalogs.load(connection, List.of(ROLE)), agent(), policy(tenancy)));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  CheckedStatement check(String sql) {
    return Guard.check(sql, Purpose.WRITE, view);
  }

  /** The refusal, or null if the statement passes. */
  Problem problem(String sql) {
    try {
      check(sql);
      return null;
    } catch (Refusal refusal) {
      return refusal.problem();
    }
  }

  /** Runs a statement as the agent and takes it back; gives its column names and rows. */
  List<String> run(String sql) throws SQLException {
    try (Connection connection = database.connect();
        java.sql.Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("SET ROLE " + ROLE);
      List<String> cells = new ArrayList<>();
      if (statement.execute(sql)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            cells.add(rows.getMetaData().getColumnLabel(i) + "=" + rows.getString(i));
          }
        }
      }
      connection.rollback();
      return cells;
    }
  }
}
