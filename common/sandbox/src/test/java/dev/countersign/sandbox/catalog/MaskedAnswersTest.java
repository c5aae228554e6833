package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Annotation;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import dev.countersign.model.policy.Tenancy;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.util.PSQLException;

/**
 * Runs random statements on two databases that differ only in their masked values. An agent's
 * answers must be the same on both, errors and row counts included, so they tell nothing of them.
 */
class MaskedAnswersTest {
  private static final Library ONE = library("s1-secret@example.com", "s2-secret@example.com");
  private static final Library OTHER = library("7", "1234");

  /** A source, and then its columns. */
  private static final List<List<String>> SOURCES =
      List.of(
          List.of("person t", "name", "email", "initial", "t::text"),
          List.of("mailing t", "address", "id::text"),
          List.of("renamed t", "name", "email"),
          List.of("computed t", "\":loud\"", "whole::text", "latest", "looked_up", "greeting"),
          List.of("united t", "body"),
          List.of("joined t", "email", "part"),
          List.of("failing t", "number::text", "id::text"),
          List.of("saved t", "email"),
          List.of("(SELECT id, email FROM person UNION ALL SELECT 9, 'm') t (id, x)", "x"),
          List.of("(SELECT * FROM person, unnest(ARRAY[1]) u) t", "email", "name"),
          List.of(
              "(SELECT id, left(email, 1) AS x, person AS p FROM person) t",
              "x",
              "(p).email",
              "p::text"));

  /** In these, # stands for a text and ? for a condition. */
  private static final List<String> TEXTS =
      List.of(
          "upper(#)",
          "left(#, 1)",
          "(# || #)",
          "coalesce(#, #)",
          "nullif(#, '7')",
          "(#)::int::text",
          "(#)::varchar(1)",
          "(1 / (length(#) - 1))::text",
          "to_jsonb(#)::text",
          "(ARRAY[#])[1]",
          "(SELECT #)",
          "(ROW(#, 1))::text",
          "(CASE WHEN ? THEN # ELSE 'n' END)",
          "(SELECT max(email) FROM person WHERE ?)",
          "substring(# FROM '[a-z]')",
          "regexp_split_to_table(#, '')",
          "(SELECT x FROM (VALUES (#)) v (x))",
          "email_of(id)",
          "greatest(#, 'm')");

  private static final List<String> CONDITIONS =
      List.of(
          "# = 's'",
          "# > 'm'",
          "# LIKE 's%'",
          "# IS NULL",
          "id = 1",
          "id = 1",
          "(? AND ?)",
          "NOT ?",
          "# IN (SELECT 's')",
          "EXISTS (SELECT WHERE ?)",
          "(#, 1) < ('m', 1)");

  private static final List<String> STATEMENTS =
      List.of(
          "SELECT * FROM @ WHERE ?",
          "SELECT #, # FROM @",
          "SELECT id, ? FROM @",
          "SELECT DISTINCT # FROM @",
          "SELECT count(#), string_agg(#, ',') FROM @",
          "SELECT count(*) FROM @ GROUP BY #",
          "SELECT id FROM @ ORDER BY #, id LIMIT 1",
          "SELECT rank() OVER (ORDER BY #), id FROM @",
          "SELECT # FROM @ INTERSECT SELECT 's'",
          "SELECT 'a' UNION ALL SELECT # FROM @",
          "WITH w AS (SELECT #, id FROM @) SELECT * FROM w",
          "INSERT INTO memo SELECT id, # FROM @ RETURNING *",
          "UPDATE memo m SET body = (SELECT # FROM @ WHERE id = 1) WHERE true RETURNING m",
          "UPDATE person SET name = (SELECT # FROM @ WHERE id = 1) WHERE id = 1 RETURNING *",
          "DELETE FROM person WHERE id IN (SELECT id FROM @ WHERE ?) RETURNING email, id");

  @Property(tries = 1200, seed = "1", shrinking = ShrinkingMode.OFF)
  void noAnswerDependsOnAMaskedValue(@ForAll Random random) throws SQLException {
    List<String> source = pick(SOURCES, random);
    String sql = fill(pick(STATEMENTS, random), source, 2, random).replace("@", source.get(0));
    String answer = answer(ONE, sql);
    assertThat(answer).as(sql).doesNotContainIgnoringCase("secret").isEqualTo(answer(OTHER, sql));
    String kind =
        answer.contains("masked_column")
            ? "refused"
            : answer.contains("\"masked\"") ? "masked" : "other";
    Statistics.collect(kind);
    Statistics.coverage(
        coverage -> {
          coverage.check("refused").percentage(share -> share > 15);
          coverage.check("masked").percentage(share -> share > 15);
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          person    | email initial
          mailing   | address
          renamed   | name
          computed  | :loud whole latest looked_up
          united    | body
          recursing | b
          joined    | email part
          grouped   | email
          saved     | email
          """)
  void masksJustTheColumnsThatDeriveFromTheAnnotatedOne(String name, String masked) {
    Relation relation = ONE.view().relation(new QualifiedName("public", name)).orElseThrow();
    assertThat(ONE.view().masks().of(relation)).containsExactlyInAnyOrder(masked.split(" "));
  }

  private static Library library(String first, String second) {
    Library library = Library.create(false);
    library
        .database()
        .execute(
            Library.text("masked.sql")
                .replace(":first", Sql.literal(first))
                .replace(":second", Sql.literal(second))
                .replace(":agent", Library.ROLE));
    QualifiedName person = new QualifiedName("public", "person");
    ObjectNode pii = Json.MAPPER.createObjectNode().put(Annotation.PII, true);
    return library.reloaded(
        Tenancy.NONE,
        new Annotation(person, "email", pii, person, "email", List.of(), List.of("initial")));
  }

  /** The problem, or the masked rows in sorted order. */
  private static String answer(Library library, String sql) throws SQLException {
    CheckedStatement statement;
    try {
      statement = library.check(sql);
    } catch (Refusal refusal) {
      return Json.write(refusal.problem());
    }
    try {
      return statement.masked(library.rows(statement.text())).stream()
          .map(Json::write)
          .sorted()
          .toList()
          .toString();
    } catch (PSQLException failure) {
      return Json.write(library.explain(failure, statement));
    }
  }

  private static String fill(String template, List<String> source, int depth, Random random) {
    StringBuilder sql = new StringBuilder();
    for (char c : template.toCharArray()) {
      if (c == '?') {
        sql.append(depth < 0 ? "true" : fill(pick(CONDITIONS, random), source, depth - 1, random));
      } else if (c != '#') {
        sql.append(c);
      } else if (depth > 0 && random.nextBoolean()) {
        sql.append(fill(pick(TEXTS, random), source, depth - 1, random));
      } else {
        sql.append(
            random.nextInt(6) == 0 ? "'m'::text" : pick(source.subList(1, source.size()), random));
      }
    }
    return sql.toString();
  }

  private static <T> T pick(List<T> items, Random random) {
    return items.get(random.nextInt(items.size()));
  }
}
