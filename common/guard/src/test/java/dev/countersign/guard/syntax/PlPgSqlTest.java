package dev.countersign.guard.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlPgSqlTest {
  private static final Parser PARSER = new Parser();

  private final PlPgSql plPgSql = new PlPgSql(PARSER);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DECLARE r public.t%ROWTYPE; BEGIN r.a := 1; RETURN r; END",
        "DECLARE s order_status; n int; BEGIN SELECT 'a', 1 INTO s, n; RETURN NEW; END",
        "DECLARE u citext; us citext[] = '{}'; BEGIN FOREACH u IN ARRAY us LOOP us[1] := u; END LOOP; RETURN NEW; END",
        "DECLARE k CONSTANT numeric(8, 2) NOT NULL DEFAULT 1; c CURSOR (a int) FOR SELECT a; n ALIAS FOR new; BEGIN RETURN n; END",
        "<<top>> DECLARE \"R\" t; BEGIN DECLARE q t.c%TYPE; BEGIN \"R\".a := $q$ ' \\ $q$; END; RETURN NULL; END top",
        "DECLARE r t; BEGIN FOR r IN SELECT 1 LOOP NULL; END LOOP; SELECT * INTO r FROM t; RETURN r; END"
      })
  void parsesBodiesWhoseTypesOnlyTheDatabaseKnows(String body) {
    assertThat(plPgSql.trigger(body).orElseThrow().get("action").type())
        .isEqualTo("PLpgSQL_stmt_block");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "FUNCTION f(a public.t, VARIADIC b text[] DEFAULT '{}') RETURNS TABLE(c int, d text)",
        "FUNCTION f(OUT c integer) RETURNS integer",
        "PROCEDURE f(INOUT c integer)"
      })
  void parsesAnyHeader(String header) {
    assertThat(plPgSql.function(header, "BEGIN c := 1; RETURN; END")).isPresent();
  }

  @Test
  void aFaultyBodyIsEmptyAndTheParserGoesOn() {
    assertThat(plPgSql.trigger("BEGIN x x; END")).isEmpty();
    assertThat(plPgSql.trigger("DECLARE")).isEmpty();
    assertThat(plPgSql.trigger("BEGIN RETURN NEW; END")).isPresent();
  }

  @Test
  void parsesTheSqlInConditionsAssignmentsAndStatements() {
    List<Node> expressions =
        plPgSql
            .trigger(
                """
                BEGIN
                  IF NEW.a > 1 THEN NEW.b[(1 = 1)::int] := lower('x'); NEW.c = NEW.a = 2; END IF;
                  DELETE FROM t;
                  RETURN NEW;
                END""")
            .orElseThrow()
            .descendants()
            .stream()
            .filter(node -> node.is("PLpgSQL_expr"))
            .toList();
    assertThat(expressions.subList(0, 3))
        .extracting(each -> plPgSql.value(each).type())
        .containsExactly("A_Expr", "FuncCall", "A_Expr");
    assertThat(plPgSql.sql(expressions.get(3)).type()).isEqualTo("DeleteStmt");
  }
}
