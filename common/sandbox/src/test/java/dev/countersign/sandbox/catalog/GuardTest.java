package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.IntNode;
import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.policy.Tenancy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardTest {
  private static final Library LIBRARY = Library.WITH_HIDDEN;

  static Stream<String> ordinary() {
    return Library.text("ordinary.sql").lines();
  }

  static Stream<String> probing() {
    return Library.text("probing.sql").lines();
  }

  @ParameterizedTest
  @MethodSource("ordinary")
  void passesOrdinarySqlUnchanged(String sql) throws SQLException {
    String text = Library.WITHOUT_HIDDEN.check("; " + sql + " ; -- end").text();
    assertThat(text).isEqualTo(sql);
    assertThat(Library.WITHOUT_HIDDEN.run("EXPLAIN " + text)).isNotEmpty();
    assertThat(LIBRARY.run("EXPLAIN " + LIBRARY.check(sql).text())).isNotEmpty();
  }

  @ParameterizedTest
  @MethodSource("probing")
  void answersAsIfHiddenThingsDidNotExist(String sql) throws SQLException {
    Library bare = Library.WITHOUT_HIDDEN;
    assertThat(LIBRARY.problem(sql)).isEqualTo(bare.problem(sql));
    if (bare.problem(sql) == null) {
      assertThat(LIBRARY.run(LIBRARY.check(sql).text())).isEqualTo(bare.run(sql));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          unparseable_sql | ;
          unparseable_sql | SELECT date $1
          unparseable_sql | SELECT E'\\xff'
          stacked_statements | SELECT '\\'; SELECT 1 --'
          forbidden_statement | SET search_path = vault
          forbidden_statement | CREATE TABLE t AS SELECT 1
          forbidden_statement | UPDATE loan SET fine = 1 WHERE CURRENT OF c
          select_into | SELECT 1 INTO t UNION SELECT 2
          unbounded_write | WITH x AS (UPDATE loan SET fine = 0 RETURNING 1) SELECT 1
          undefined_parameter | SELECT $0
          undefined_parameter | SELECT $65536
          undefined_parameter | ALTER TABLE loan ADD COLUMN a int DEFAULT $1
          forbidden_function | SELECT 1 ORDER BY pg_sleep(1)
          forbidden_function | SELECT 1 LIMIT length(current_setting('role'))
          forbidden_function | SELECT count(*) OVER (ROWS txid_current() PRECEDING)
          forbidden_function | SELECT 1::numeric(txid_current())
          forbidden_function | SELECT m.expel FROM member m
          forbidden_function | SELECT (m).expel FROM member m
          forbidden_function | SELECT (ARRAY[m])[1].expel FROM member m
          forbidden_function | SELECT expel.expel FROM member m, unnest(ARRAY[m]) expel
          forbidden_function | SELECT tally(id) FROM loan
          forbidden_function | SELECT 1 ### 2
          forbidden_function | SELECT ts_stat('SELECT 1')
          forbidden_function | SELECT pg_partition_root('wage')
          forbidden_function | SELECT regtype('wage')
          forbidden_function | SELECT ('wage'::text).regtype
          forbidden_function | SELECT '{wage}'::regclass[]
          forbidden_function | SELECT 'wage'::table_name
          forbidden_function | SELECT * FROM jsonb_to_record('{}') AS r (a regclass)
          forbidden_function | SELECT coalesce(pg_typeof(1), 'wage')
          forbidden_function | SELECT pg_typeof(1) UNION SELECT 'wage'
          forbidden_function | INSERT INTO member (tags[pg_backend_pid()]) VALUES ('a')
          forbidden_function | INSERT INTO loan (id) VALUES (1) ON CONFLICT (id) WHERE pg_sleep(1) IS NULL DO NOTHING
          forbidden_function | MERGE INTO room USING book ON true WHEN NOT MATCHED THEN INSERT VALUES (lastval())
          undefined_table | SELECT * FROM pg_catalog.pg_authid
          undefined_table | SELECT * FROM information_schema.tables
          undefined_table | SELECT * FROM (WITH wage AS (SELECT 1) SELECT 1) s, wage
          undefined_table | WITH a AS (SELECT * FROM wage), wage AS (SELECT 1) SELECT 1
          undefined_table | WITH wage AS (SELECT 1) DELETE FROM wage WHERE true
          undefined_table | SELECT member.id FROM member m
          insufficient_privilege | SELECT (NULL::badge).*
          insufficient_privilege | UPDATE badge SET colour = badge::text WHERE id = 1
          insufficient_privilege | INSERT INTO badge VALUES (1, 'a', 'b')
          forbidden_statement | CREATE TEMP TABLE t (id int)
          forbidden_statement | CREATE UNLOGGED TABLE t (id int)
          forbidden_statement | CREATE TABLE t (LIKE loan)
          forbidden_statement | CREATE TABLE t () INHERITS (loan)
          forbidden_statement | CREATE TABLE t PARTITION OF event DEFAULT
          forbidden_statement | CREATE INDEX CONCURRENTLY ON loan (due)
          forbidden_statement | ALTER TABLE loan ADD COLUMN a int, DISABLE ROW LEVEL SECURITY
          forbidden_statement | ALTER TABLE loan ADD COLUMN a serial
          forbidden_statement | ALTER TABLE loan ADD COLUMN a positive
          forbidden_statement | ALTER TABLE loan ADD COLUMN a ticket
          forbidden_statement | ALTER TABLE loan ADD COLUMN a float8 DEFAULT 1 + random()
          forbidden_statement | ALTER TABLE loan ADD COLUMN a int GENERATED ALWAYS AS (id) STORED
          forbidden_statement | ALTER TABLE loan ADD COLUMN a timestamptz NOT NULL DEFAULT now()
          forbidden_statement | ALTER TABLE loan ADD COLUMN a date DEFAULT current_date + 1
          forbidden_statement | ALTER TABLE loan ADD COLUMN a date DEFAULT 'today'
          forbidden_statement | ALTER TABLE loan ADD COLUMN a text DEFAULT 'now'::timestamp::text
          forbidden_statement | ALTER TABLE loan ADD COLUMN a text DEFAULT current_user
          forbidden_statement | CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY (SEQUENCE NAME vault.s))
          forbidden_statement | CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY (OWNED BY loan.id))
          forbidden_statement | CREATE TABLE t (id int OPTIONS (a 'b'))
          forbidden_statement | CREATE TABLE t (id int) WITH (autovacuum_enabled = false)
          forbidden_statement | COMMENT ON SCHEMA public IS 'a'
          forbidden_function | CREATE TABLE t (id int DEFAULT lastval())
          forbidden_function | CREATE TABLE t (id int, CHECK (step(id, id) > 0))
          """)
  void refuses(String reason, String sql) {
    assertThat(LIBRARY.problem(sql)).isNotNull().extracting(Problem::reason).isEqualTo(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "not_a_select | DELETE FROM loan WHERE true",
        "not_a_select | CREATE TABLE t ()",
        "forbidden_node_in_tree | WITH x AS (DELETE FROM loan RETURNING 1) SELECT 1",
        "forbidden_node_in_tree | SELECT (SELECT id FROM loan FOR KEY SHARE)"
      })
  void aReadNeitherWritesNorLocks(String reason, String sql) {
    assertThatThrownBy(() -> Guard.check(sql, Purpose.READ, LIBRARY.view()))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.problem().reason()).isEqualTo(reason));
  }

  @Test
  void aSchemaChangeCannotFallOnAHiddenSchemaThatComesFirstOnThePath() {
    assertThat(LIBRARY.check("COMMENT ON COLUMN book.title IS 'a'").text())
        .endsWith(" public.book.title IS 'a'");
    assertThat(LIBRARY.check("CREATE TABLE safe (id int PRIMARY KEY REFERENCES safe)").text())
        .isEqualToNormalizingWhitespace(
            "CREATE TABLE public.safe (id int PRIMARY KEY REFERENCES public.safe)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY (START WITH 1000 INCREMENT 2 NO MAXVALUE CACHE 5 NO CYCLE))",
        "CREATE TABLE t (id int PRIMARY KEY WITH (fillfactor = 70), made timestamptz DEFAULT now())",
        "CREATE INDEX ON loan (due) WITH (fillfactor = 70, deduplicate_items = off)",
        "CREATE INDEX ON book USING gist (to_tsvector('simple', title) tsvector_ops (siglen = 100))",
        "ALTER TABLE loan ADD COLUMN a text DEFAULT 'today', ADD COLUMN b jsonb DEFAULT jsonb_build_object('a', 1)"
      })
  void passesHarmlessOptionsAndDefaults(String sql) throws SQLException {
    Library library = Library.WITHOUT_HIDDEN;
    try (Connection connection = library.database().connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute(library.check(sql).text());
      connection.rollback();
    }
  }

  @Test
  void typesAParameterThatTheStandardSyntaxMakesJson() {
    CheckedStatement statement =
        LIBRARY.check(
            "SELECT JSON_OBJECT('a': $1), JSON_ARRAY($1), JSON_OBJECTAGG('a': $1), JSON_ARRAY($1 FORMAT JSON)");
    assertThat(
            statement
                .bind(List.of("5"), List.of(IntNode.valueOf(5)))
                .replace("'5'::pg_catalog.numeric", "N"))
        .isEqualTo(
            "SELECT JSON_OBJECT('a': (N)), JSON_ARRAY((N)), JSON_OBJECTAGG('a': (N)), JSON_ARRAY(('5') FORMAT JSON)");
  }

  @Test
  void theCallersStackDoesNotDecideWhatIsTooDeep() {
    String nested = "SELECT " + "(SELECT ".repeat(195) + "1" + ")".repeat(195) + "; SELECT 1";
    assertThat(
            CompletableFuture.supplyAsync(
                    () -> LIBRARY.problem(nested),
                    work -> new Thread(null, work, "small", 200 << 10).start())
                .join()
                .reason())
        .isEqualTo("stacked_statements");
  }

  @Test
  void boundsSizeAndDepth() {
    assertThat(LIBRARY.problem("SELECT " + "(SELECT ".repeat(190) + "1" + ")".repeat(190)))
        .isNull();
    assertThat(LIBRARY.problem("SELECT 1 WHERE 1 IN (" + "1,".repeat(20_000) + "1)")).isNull();
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(i -> ", t%d AS (SELECT *, * FROM t%d)".formatted(i + 1, i))
            .collect(Collectors.joining());
    String forward =
        IntStream.range(0, 1500)
            .mapToObj(i -> "t%d AS (TABLE t%d), ".formatted(i, i + 1))
            .collect(Collectors.joining());
    assertThat(
            List.of(
                "SELECT " + "(".repeat(201) + "1" + ")".repeat(201),
                "SELECT 1" + " + 1".repeat(300),
                "SELECT 1 WHERE 1 IN (" + "1,".repeat(130_000) + "1)",
                "SELECT 1" + " UNION SELECT 1".repeat(5000),
                "SELECT '" + "é".repeat(140_000) + "'",
                "WITH RECURSIVE "
                    + IntStream.range(0, 150)
                        .mapToObj(
                            i ->
                                "t"
                                    + i
                                    + " AS ("
                                    + "SELECT (".repeat(150)
                                    + "TABLE t"
                                    + (i + 1)
                                    + ")".repeat(151)
                                    + ", ")
                        .collect(Collectors.joining())
                    + "t150 AS (SELECT 1) SELECT 1",
                "WITH t AS (SELECT 1 AS a"
                    + ", 1".repeat(1500)
                    + ") SELECT 1 WHERE true"
                    + " AND EXISTS (SELECT a FROM t)".repeat(1500),
                "WITH t0 AS (SELECT 1)" + doubling + " SELECT 1",
                "WITH RECURSIVE " + forward + "t1500 AS (SELECT 1) SELECT 1"))
        .extracting(sql -> LIBRARY.problem(sql).reason())
        .containsOnly("too_complex");
  }

  @Test
  void suggestsNearNamesAndPointsAtTheMistake() {
    Problem column = LIBRARY.problem("SELECT 'é😀', membr_id FROM loan");
    assertThat(column.position()).isEqualTo(14);
    assertThat(column.candidates().get(0))
        .isEqualTo(new Problem.Candidate("loan", "member_id", null, 1));
    assertThat(LIBRARY.problem("TABLE shelf").candidates())
        .containsExactly(new Problem.Candidate("annex.shelf", null, null, 0));
    assertThat(LIBRARY.problem("SELECT title FROM \"Wish List\"").hint())
        .isEqualTo("Did you mean \"Title\"?");
    assertThat(LIBRARY.problem("SELECT lowr('a')").candidates().get(0).function())
        .isEqualTo("lower");
    assertThat(LIBRARY.problem("SELECT ascii(id) FROM member").hint()).contains("pg_catalog.ascii");
    assertThat(LIBRARY.problem("SELECT id FROM loan l, room").hint())
        .isEqualTo("Write l.id or room.id.");
  }

  @Test
  void bindsValuesAsDataAtTheParsersPositions() throws SQLException {
    CheckedStatement statement =
        LIBRARY.check(
            "SELECT 'é$1' AS \"$2\", $2 AS a, /* $1 */ $1::int AS b$1, $$ $2 $$ AS c, $3::text AS d;");
    String hostile = "'); DELETE FROM loan; -- \\' $1";
    assertThat(LIBRARY.run(statement.bind(Arrays.asList("-7", hostile, null))))
        .containsExactly("$2=é$1", "a=" + hostile, "b$1=-7", "c= $2 ", "d=null");
    assertThatThrownBy(() -> statement.bind(List.of("1"))).hasMessageContaining("takes 3");
    assertThatThrownBy(() -> statement.bind(List.of("1", "\0", ""))).hasMessageContaining("NUL");
  }

  @Test
  void refusesWaysAroundDenialsAndWalls() {
    Library library = Library.create(true);
    library
        .database()
        .execute(
            """
        CREATE VIEW public.roster AS SELECT name FROM clerk_rest;
        CREATE VIEW public.outer_roster WITH (security_invoker) AS TABLE roster;
        CREATE VIEW public.own_loans WITH (security_invoker = on) AS TABLE loan;
        CREATE VIEW public.over_late WITH (security_invoker) AS TABLE late;
        CREATE MATERIALIZED VIEW public.saved AS TABLE own_loans;
        GRANT SELECT ON roster, outer_roster, own_loans, over_late, saved TO
        """
                + Library.ROLE);
    Library walled =
        library.reloaded(
            new Tenancy(
                "app",
                Tenancy.Reach.AGENTS,
                Tenancy.Bypass.NONE,
                List.of(new Tenancy.Table(QualifiedName.parse("public.loan"), "member_id", null))));
    assertThat(List.of("roster", "outer_roster", "late", "over_late", "saved"))
        .extracting(name -> walled.problem("TABLE " + name).reason())
        .containsOnly("denied_relation");
    assertThat(walled.problem("TABLE own_loans")).isNull();
    assertThat(walled.problem("CREATE TABLE public.t (id int REFERENCES loan)").reason())
        .isEqualTo("forbidden_statement");
  }
}
