package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

class CatalogsTest {
  private static final Policy POLICY =
      new Policy(Map.of("bot", Library.agent()), Tenancy.NONE, "UTC", Set.of(), List.of());
  private static final LocalDatabase DATABASE = Library.create(true).database();
  private static Catalogs catalogs;

  @BeforeAll
  static void readAsAnUnprivilegedLogin() {
    String login = DATABASE.unique("reader");
    DATABASE.execute("CREATE ROLE " + login + " LOGIN PASSWORD 'secret'");
    DATABASE.execute(
        """
        CREATE SCHEMA countersign_state;
        CREATE TABLE countersign_state.annotation (
          relation text, attribute text, value jsonb, object regclass, object_oid oid, attnum smallint, siblings text[]);
        GRANT USAGE ON SCHEMA countersign_state TO PUBLIC;
        GRANT SELECT ON countersign_state.annotation TO PUBLIC
        """);
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(DATABASE.jdbcUrl());
    source.setUser(login);
    source.setPassword("secret");
    source.setOptions("-c search_path=pg_catalog -c enable_seqscan=off -c lock_timeout=1s");
    catalogs = new Catalogs(source);
  }

  @Test
  void describesShapes() throws SQLException {
    Catalog catalog = catalogs.current(POLICY);
    assertThat(catalog.searchPath()).isEqualTo("vault, public");
    assertThat(
            Stream.of("book", "loan", "member")
                .flatMap(name -> relation(catalog, name).shape().columns().stream())
                .map(column -> column.name() + " " + column.kind() + " " + column.filling()))
        .contains(
            "id INTEGER ALWAYS_IDENTITY",
            "copies INTEGER STEADY",
            "worth DECIMAL GENERATED",
            "ref UUID VOLATILE_DEFAULT",
            "id INTEGER VOLATILE_DEFAULT",
            "email TEXT STEADY",
            "tags OTHER STEADY",
            "joined TIME STEADY",
            "prefs JSON STEADY");
    assertThat(relation(catalog, "event_old").root().name()).isEqualTo("event");
    assertThat(relation(catalog, "wage").shape().key()).containsExactly("id");
    assertThat(relation(catalog, "loan").foreignKeys())
        .extracting(Relation.ForeignKey::onDelete)
        .containsExactly("no action", "cascade");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE room RENAME label TO caption",
        "GRANT SELECT (amount) ON wage TO library_agent",
        "REVOKE USAGE ON SCHEMA annex FROM library_agent",
        "COMMENT ON COLUMN public.book.title IS 'a'",
        "ALTER TYPE state ADD VALUE 'lost'",
        "ALTER FUNCTION public.initial VOLATILE",
        "ALTER TABLE public.book ALTER title SET DEFAULT 'a'",
        "CREATE OR REPLACE VIEW public.late AS SELECT id, member_id, fine AS owed FROM loan",
        "CREATE ROLE library_group ROLE library_agent"
      })
  void noticesAChange(String change) throws SQLException {
    catalogs.refresh();
    String before = catalogs.current(POLICY).version();
    DATABASE.execute(change);
    catalogs.refresh();
    assertThat(catalogs.current(POLICY).version()).isNotEqualTo(before);
  }

  @Test
  void keepsItsSnapshotThroughOrdinaryWork() throws SQLException {
    catalogs.refresh();
    AgentView before = catalogs.view(Library.agent(), POLICY);
    try (Connection connection = DATABASE.connect()) {
      Jdbc.script(
          connection,
          "CREATE TEMP TABLE t (id serial PRIMARY KEY); INSERT INTO member (name) VALUES ('b'); ANALYZE member");
      catalogs.refresh();
      assertThat(catalogs.view(Library.agent(), POLICY)).isSameAs(before);
    }
  }

  @Test
  void findsANewTableAtOnceAndARevokeUnaskedEvenWhileTablesAreLocked() throws SQLException {
    catalogs.current(POLICY);
    DATABASE.execute("CREATE TABLE public.fresh (id int); GRANT SELECT ON fresh TO library_agent");
    try (Connection migration = DATABASE.connect()) {
      Jdbc.script(migration, "BEGIN; LOCK member, public.book, loan, late");
      assertThat(catalogs.check("TABLE fresh", Purpose.READ, Library.agent(), POLICY).returnsRows())
          .isTrue();
    }
    DATABASE.execute("REVOKE ALL ON fresh FROM library_agent");
    await()
        .until(
            () ->
                !catalogs
                    .view(Library.agent(), POLICY)
                    .canSee(QualifiedName.parse("public.fresh")));
  }

  private static Relation relation(Catalog catalog, String name) {
    return catalog.relation(new QualifiedName("public", name)).orElseThrow();
  }
}
