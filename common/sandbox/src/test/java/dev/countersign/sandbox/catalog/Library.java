package dev.countersign.sandbox.catalog;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.MaskedColumns;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.guard.errors.ErrorExplainer;
import dev.countersign.model.Annotation;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** One schema in two databases, which differ only in what the agent cannot see. */
record Library(LocalDatabase database, Connection session, AgentView view) {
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
    try {
      Connection session = database.connect();
      session.setAutoCommit(false);
      return new Library(database, session, null).reloaded(Tenancy.NONE);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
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
        database,
        session,
        new AgentView(
            view.catalog(), agent(), policy(Tenancy.NONE, outsideTriggers), view.masks()));
  }

  static String text(String resource) {
    try (InputStream in = Library.class.getResourceAsStream(resource)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Library reloaded(Tenancy tenancy, Annotation... annotations) {
    try (Connection connection = database.connect()) {
      Catalog catalog = Catalogs.load(connection, List.of(ROLE));
      MaskedColumns masks = CatalogReader.masks(connection, List.of(annotations), catalog);
      return new Library(
          database, session, new AgentView(catalog, agent(), policy(tenancy), masks));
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

  /** Runs a statement as the agent and takes it back; gives each cell with its column's name. */
  List<String> run(String sql) throws SQLException {
    return rows(sql).stream()
        .flatMap(row -> row.columns().stream().map(name -> name + "=" + row.get(name)))
        .toList();
  }

  /** The same, as rows in which a repeated name has a suffix, as in an agent's answers. */
  List<Row> rows(String sql) throws SQLException {
    try (java.sql.Statement statement = session.createStatement()) {
      statement.execute("SET LOCAL ROLE " + ROLE);
      List<Row> rows = new ArrayList<>();
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      while (result != null && result.next()) {
        Map<String, String> cells = new LinkedHashMap<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          String name = result.getMetaData().getColumnLabel(i);
          cells.put(cells.containsKey(name) ? name + "_" + i : name, result.getString(i));
        }
        rows.add(Row.of(cells));
      }
      return rows;
    } finally {
      session.rollback();
    }
  }

  /** What the agent is told of an error. */
  Problem explain(PSQLException failure, CheckedStatement statement) {
    ServerErrorMessage error = failure.getServerErrorMessage();
    return ErrorExplainer.explain(
        new DatabaseError(
            error.getSQLState(),
            error.getMessage(),
            error.getSchema(),
            error.getTable(),
            error.getColumn(),
            error.getConstraint(),
            error.getDatatype(),
            error.getWhere(),
            false),
        statement,
        view);
  }
}
