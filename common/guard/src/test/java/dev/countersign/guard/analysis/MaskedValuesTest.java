package dev.countersign.guard.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.SampleCatalog;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaskedValuesTest {
  private static final AgentView VIEW = new SampleCatalog().personal("customer", "email").view();

  /** The second column lists the result's columns, with a star after each that is masked. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT * FROM customer WHERE email = $1 OR lower(email) IN ('a', 'b') OR email = ANY ($2) ; id name email*
          SELECT id, email IS NULL AS missing FROM customer WHERE email IS NOT NULL ORDER BY email IS NULL ; id missing
          SELECT count(DISTINCT email) AS n, max(email) FROM customer ; n max*
          SELECT email, count(*) FROM customer GROUP BY 1 HAVING count(email) > 1 ORDER BY 2 ; email* count
          SELECT DISTINCT upper(email) FROM customer ; upper*
          SELECT id, row_number() OVER (PARTITION BY email) AS n, row_number() OVER (ORDER BY email) AS m FROM customer ; id n m*
          SELECT c, to_jsonb(c.*), (c).id, (c).email, email::int AS i FROM customer c ; c* to_jsonb* id email* i*
          SELECT a.id, b.email FROM customer a JOIN customer b ON a.email = b.email ; id email*
          SELECT * FROM (SELECT body AS email FROM note) n FULL JOIN customer USING (email) ; email* id name
          SELECT x, y FROM (SELECT id, email FROM customer) s (x, y) ; x y*
          SELECT length((SELECT email FROM customer LIMIT 1)), EXISTS (SELECT email FROM customer) ; length* exists
          SELECT id FROM note WHERE body IN (SELECT email FROM customer) ; id
          SELECT id, body FROM note UNION SELECT id, email FROM customer ; id body*
          SELECT v.* FROM customer, LATERAL (VALUES (id, 'a'), (id, email)) v ; column1 column2*
          WITH c (a, b) AS (SELECT id, email FROM customer) SELECT * FROM c ; a b*
          SELECT CASE WHEN email IS NULL THEN 1 END AS a, CASE WHEN email LIKE 'a%' THEN 1 END AS b FROM customer ; a b*
          SELECT email, name AS email FROM customer ; email* email_2
          UPDATE customer SET email = 'old-' || lower(email) WHERE id = 1 RETURNING *, old.email ; id name email* email_2*
          UPDATE customer SET (name, email) = ('a', email) WHERE email = $1 RETURNING id ; id
          INSERT INTO customer SELECT * FROM customer ON CONFLICT (email) DO UPDATE SET email = excluded.email RETURNING id ; id
          """)
  void masksWhatDerivesFromTheColumn(String sql, String expected) {
    List<String> columns = List.of(expected.replace("*", "").split(" "));
    Row row = check(sql).masked(List.of(new Row(columns, new String[columns.size()]))).get(0);
    assertThat(columns.stream().map(name -> Row.MASKED.equals(row.get(name)) ? name + "*" : name))
        .containsExactly(expected.split(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM customer WHERE email LIKE 'a%'",
        "SELECT id FROM customer WHERE email BETWEEN 'a' AND 'b'",
        "SELECT id FROM customer WHERE left(email, 1) = 'a'",
        "SELECT id FROM customer WHERE email::varchar(1) = 'a'",
        "SELECT id FROM customer WHERE nullif(left(email, 1), 'a') IS NULL",
        "SELECT id FROM customer c WHERE c::text > 'a'",
        "SELECT id FROM customer c WHERE c.to_jsonb = 'a'",
        "SELECT id FROM customer ORDER BY email",
        "SELECT id, email FROM customer ORDER BY 2",
        "SELECT email AS e FROM customer ORDER BY e",
        "SELECT DISTINCT left(email, 1) FROM customer",
        "SELECT 1 FROM customer GROUP BY left(email, 1)",
        "SELECT 1 FROM customer HAVING max(email) = 'a'",
        "SELECT row_number() OVER w FROM customer WINDOW w AS (ORDER BY email)",
        "SELECT 1 FROM note LIMIT (SELECT length(email) FROM customer)",
        "SELECT regexp_matches(email, 'a') FROM customer",
        "SELECT 1 FROM customer, regexp_matches(email, 'a')",
        "SELECT 1 FROM note JOIN customer ON body < email",
        "SELECT 1 FROM note WHERE body < ANY (SELECT email FROM customer)",
        "SELECT 1 FROM note WHERE body IN (SELECT left(email, 1) FROM customer)",
        "SELECT 1 FROM note JOIN (SELECT left(email, 1) AS body FROM customer) c USING (body)",
        "SELECT 1 FROM (SELECT email FROM customer) s (x) WHERE x > 'a'",
        "SELECT left(email, 1) FROM customer INTERSECT SELECT 'a'",
        "SELECT (c).* FROM customer c",
        "SELECT v.* FROM customer c, LATERAL (VALUES (c.*, 1, 1, 1)) v",
        "WITH RECURSIVE r (x) AS (SELECT '' UNION ALL SELECT email FROM r, customer WHERE x < 'm') SELECT 1 FROM r",
        "UPDATE customer SET name = email WHERE id = 1",
        "UPDATE customer SET (email, name) = ('a', email) WHERE id = 1",
        "UPDATE note SET (id, body) = (SELECT id, email FROM customer) WHERE id = 1",
        "UPDATE customer SET email = left(email, 1) WHERE id = 1",
        "DELETE FROM customer WHERE email > 'a'",
        "INSERT INTO note SELECT id, email FROM customer",
        "INSERT INTO note VALUES (1, (SELECT email FROM customer))",
        "INSERT INTO customer (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 1 WHERE customer.email > 'a'",
        "WITH gone AS (DELETE FROM customer WHERE true RETURNING email) INSERT INTO note (body) TABLE gone",
        "MERGE INTO note USING customer c ON false WHEN NOT MATCHED THEN INSERT VALUES (1, email)",
        "MERGE INTO note USING customer c ON true WHEN MATCHED AND email > 'a' THEN DELETE",
        "ALTER TABLE customer ADD COLUMN a text CHECK (email LIKE 'a%')",
        "CREATE UNIQUE INDEX ON customer (left(email, 1))"
      })
  void refusesAProbeOrACopy(String sql) {
    assertRefused(sql);
  }

  @Test
  void aDerivedValueIsNeverComputed() {
    assertThat(check("SELECT 1 / length(c.email), email FROM customer c").text())
        .isEqualToIgnoringWhitespace(
            "SELECT 1 / length((SELECT c.email WHERE false)), email FROM customer c");
  }

  @Test
  void aDecisionIsNotReusedForAnotherPosition() {
    check("SELECT name, email FROM customer ORDER BY 1");
    assertRefused("SELECT name, email FROM customer ORDER BY 2");
  }

  @Test
  void aRecordedColumnThatTheTableNoLongerHasIsMasked() {
    Row recorded = new Row(List.of("id", "body", "phone"), new String[] {"1", "a", "555"});
    assertThat(check("TABLE note").masked(List.of(recorded)).get(0).toMap().values())
        .containsExactly("1", "a", Row.MASKED);
  }

  @Test
  void aJobCannotWalkAKeyThatIsPersonalData() {
    AgentView view = new SampleCatalog().personal("note", "id").view();
    CheckedStatement delete = Guard.check("DELETE FROM note WHERE true", Purpose.WRITE, view);
    assertThatThrownBy(() -> new JobStatement(delete, view)).hasMessageContaining("personal data");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          old.email.startsWith('a') ; masked_column
          new['email'] < 'm' ; masked_column
          old.pin == '1' ; undefined_column
          old['em' + 'ail'] < 'm' ; forbidden_statement
          [old].all(row, row.email < 'm') ; forbidden_statement
          """)
  void aJobsConditionCannotProbeEither(String condition, String reason) {
    JobStatement job = new JobStatement(check("DELETE FROM customer WHERE true"), VIEW);
    job.checkCondition("has(old.name) && [1].all(n, old['id'] > n)");
    assertThatThrownBy(() -> job.checkCondition(condition))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.problem().reason()).isEqualTo(reason));
  }

  private static CheckedStatement check(String sql) {
    return Guard.check(sql, Purpose.WRITE, VIEW);
  }

  private static void assertRefused(String sql) {
    assertThatThrownBy(() -> check(sql))
        .isInstanceOfSatisfying(
            Refusal.class,
            refusal -> assertThat(refusal.problem().reason()).isEqualTo("masked_column"));
  }
}
