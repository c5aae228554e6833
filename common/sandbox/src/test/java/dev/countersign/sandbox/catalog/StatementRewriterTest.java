package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.guard.analysis.KeyFilter;
import dev.countersign.guard.analysis.StatementRewriter;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.RowKey;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementRewriterTest {
  private static final QualifiedName LOAN = QualifiedName.parse("public.loan");

  private static String rewritten(String sql, Integer drawAs, List<KeyFilter> filters) {
    Library library = Library.WITHOUT_HIDDEN;
    return StatementRewriter.rewrite(library.check(sql), library.view(), drawAs, filters).text();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          1 # UPDATE member SET name = to_char(now() + interval '1 day', 'YYYY') WHERE joined < now()
          2 # UPDATE member SET name = 'at ' || current_timestamp(0) || localtime WHERE true
          1 # UPDATE member SET prefs = jsonb_build_object('at', now(), 'exp', extract(epoch FROM now())) WHERE true
          1 # UPDATE member SET name = age(joined, now() AT TIME ZONE 'UTC') WHERE true
          1 # UPDATE member SET name = now() - joined WHERE true
          1 # WITH n AS (SELECT now() t) UPDATE member SET name = to_char(n.t, 'SS'), joined = t FROM n WHERE id = 1
          1 # UPDATE member SET name = to_char((SELECT now()), 'SS') WHERE true
          0 # WITH n AS (SELECT now() t) UPDATE member SET name = to_char(t, 'SS') FROM n WHERE joined < t
          0 # WITH n AS (SELECT now() t) UPDATE member SET joined = t FROM n WHERE true
          2 # UPDATE member SET joined = now() + random() * interval '1 day' WHERE true
          1 # UPDATE member SET joined = date_trunc('hour', now()) WHERE true
          1 # UPDATE member SET name = v.x FROM (VALUES (1, now()::text)) v (id, x) WHERE member.id = v.id
          1 # UPDATE member SET (name, joined) = (SELECT random()::text, now()) WHERE true
          1 # WITH u AS (SELECT gen_random_uuid()) UPDATE loan SET ref = u.gen_random_uuid FROM u WHERE true
          1 # UPDATE loan SET ref = u FROM gen_random_uuid() u WHERE true
          2 # INSERT INTO member (id) VALUES (nextval('member_id_seq')), (nextval(pg_get_serial_sequence('member', 'id')))
          0 # UPDATE member SET joined = coalesce(joined, date_trunc('day', now())), prefs = prefs || to_jsonb(now()) WHERE true
          0 # UPDATE loan SET fine = 0 WHERE fine > extract(epoch FROM now())
          0 # UPDATE member SET name = CASE WHEN to_char(now(), 'YYYY') = name THEN 'a' END WHERE true
          0 # UPDATE member SET name = (extract(epoch FROM now()) > id)::text WHERE true
          0 # WITH a AS (SELECT extract(epoch FROM now()) e), b (f) AS (SELECT e + 1 FROM a) UPDATE loan SET fine = 0 FROM b WHERE fine > f
          0 # SELECT renew(extract(epoch FROM now())::bigint)
          """)
  void drawsChanceAndTheClockAsTextButNoTimeThatIsStoredOrCompared(int sites, String sql) {
    assertThat(rewritten(sql, 1, List.of()).split("countersign\\.drawn\\(", -1)).hasSize(sites + 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          1 # DELETE FROM ONLY (loan) WHERE id = 1 OR id IS DISTINCT FROM 2 -- note
          1 # UPDATE loan AS "where" SET fine = (SELECT 1 WHERE true) WHERE true RETURNING id
          1 # UPDATE late SET owed = random() WHERE random() > $1
          2 # WITH d AS (DELETE FROM loan l USING book WHERE l.id = 1 RETURNING l.id) UPDATE loan SET fine = 1 WHERE id IN (TABLE d)
          1 # INSERT INTO loan (id) SELECT 1 WHERE true ON CONFLICT (id) WHERE true DO UPDATE SET fine = 1 RETURNING id
          2 # MERGE INTO loan USING book b ON CASE WHEN b.id = 1 THEN true END WHEN MATCHED AND b.id = 1 OR false THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (1) WHEN MATCHED THEN UPDATE SET fine = CASE WHEN true THEN 1 END
          0 # INSERT INTO loan (id) VALUES (1) ON CONFLICT DO NOTHING
          0 # DELETE FROM book WHERE id IN (SELECT book_id FROM loan)
          """)
  void narrowsEachPartThatUpdatesOrDeletesInTheTable(int tests, String sql) {
    List<KeyFilter> filters =
        KeyFilter.except(List.of(new RowKey(LOAN, Row.of(Map.of("id", "7")))));

    assertThat(rewritten(sql, 1, filters).split("<> ALL", -1)).hasSize(tests + 1);
  }

  @Test
  void aSequenceMustBeNamedAndUsable() {
    for (String sequence :
        List.of("'missing'", "'loan'", "'member_id' || '_seq'", "$1", "'countersign.record_id'")) {
      assertThat(
              Library.WITH_HIDDEN
                  .problem("UPDATE loan SET id = nextval(" + sequence + ") WHERE true")
                  .reason())
          .isEqualTo("forbidden_function");
    }
  }
}
