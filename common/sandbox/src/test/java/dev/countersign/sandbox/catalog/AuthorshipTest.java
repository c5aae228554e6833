package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Authorship;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuthorshipTest {
  private static Authorship of(String sql) {
    return Library.WITHOUT_HIDDEN.check(sql).authorship();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          INSERT INTO room VALUES (1, 'a'), ($1::int, lower('b')) | room.id=C room.label=E study.id=C study.label=E
          INSERT INTO loan (ref, id, fine) VALUES (gen_random_uuid(), -1, DEFAULT) | loan.id=C loan.ref=C
          INSERT INTO loan (id, fine) SELECT 1, price FROM book | loan.fine=E loan.id=C
          INSERT INTO badge SELECT * FROM room | badge.colour=E badge.id=E
          INSERT INTO badge (id) SELECT 1 UNION SELECT 2 | badge.id=E
          INSERT INTO badge (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET colour = excluded.colour | badge.colour=C badge.id=C
          INSERT INTO loan (ref) VALUES (gen_random_uuid()) ON CONFLICT (id) DO UPDATE SET ref = excluded.ref | loan.ref=C
          INSERT INTO loan (fine) VALUES (random()) ON CONFLICT (id) DO UPDATE SET (fine, id) = (excluded.fine, excluded.book_id) | loan.fine=C loan.id=E
          UPDATE badge SET colour = excluded.colour FROM badge excluded WHERE true | badge.colour=E
          UPDATE loan SET (fine, due) = (1, now()) WHERE true | loan.due=E loan.fine=C
          UPDATE loan SET (fine, id) = (SELECT 1, 2) WHERE true | loan.fine=E loan.id=E
          UPDATE member SET tags[id] = 'a' WHERE true | member.tags=E
          UPDATE event_old SET note = 'a' WHERE true | event.note=C
          UPDATE late SET member_id = 1, owed = 2 WHERE true | loan.fine=C loan.member_id=C
          UPDATE late SET owed = owed * 2 WHERE true | loan.fine=E
          UPDATE book SET title = gen_random_uuid()::text WHERE true | book.title=E
          UPDATE book SET title = gen_random_uuid()::text::name WHERE true | book.title=E
          WITH w AS (UPDATE book SET title = 'a' WHERE true) SELECT 1 | book.title=C
          MERGE INTO badge b USING room r ON true WHEN MATCHED THEN UPDATE SET colour = label WHEN NOT MATCHED THEN INSERT VALUES (1) | badge.colour=E badge.id=C
          """)
  void notesHowEachColumnIsAssigned(String sql, String expected) {
    assertThat(
            of(sql).assignments().entrySet().stream()
                .map(
                    each ->
                        each.getKey().table().name()
                            + "."
                            + each.getKey().column()
                            + "="
                            + each.getValue().name().charAt(0)))
        .containsExactlyInAnyOrder(expected.split(" "));
  }

  @Test
  void targetsAreTheTablesThatHoldTheRows() {
    assertThat(
            of("WITH a AS (DELETE FROM late WHERE true), b AS (DELETE FROM event_old WHERE true) DELETE FROM room USING book WHERE true")
                .targets())
        .extracting(QualifiedName::name)
        .containsExactlyInAnyOrder("loan", "event", "room", "study");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          false | UPDATE loan SET ref = gen_random_uuid(), due = now(), fine = random() WHERE ref = $1::uuid
          false | SELECT renew(1, now() - interval '1 day', gen_random_uuid())
          false | SELECT renew(id, current_timestamp) FROM loan WHERE due < now()
          false | SELECT renew(1, current_date), renew(2, localtimestamp), renew(3, now()::date), renew(4, 'today')
          false | SELECT renew(1, current_date + 7), renew(2, current_date - $1::int), renew(3, $2 * interval '1 day' + now())
          false | SELECT renew(1, date_trunc('day', now() AT TIME ZONE 'UTC') - make_interval(days => 2), gen_random_uuid()::uuid)
          false | UPDATE loan SET fine = 1 WHERE ref = (SELECT (prefs->>'ticket')::uuid FROM member)
          false | UPDATE loan SET ref = name::uuid, due = now() FROM member WHERE true
          false | UPDATE loan SET ref = x::uuid FROM (SELECT md5(random()::text) x) s WHERE true
          false | SELECT 1 WHERE renew(1, NULL, md5('a')::uuid) = 1
          false | WITH RECURSIVE a AS (SELECT 1 WHERE EXISTS (TABLE b)), b AS (SELECT md5('a')::uuid u) UPDATE loan SET ref = u FROM b WHERE true
          true | SELECT renew(current_date - $1)
          true | SELECT renew(current_date - date '2020-01-01')
          true | SELECT renew(1, now() + id * interval '1 day') FROM loan
          true | SELECT renew(1, nullif(current_date, '2030-01-01'))
          false | UPDATE loan SET ref = CASE WHEN id = 1 THEN gen_random_uuid() END WHERE true
          false | UPDATE loan SET ref = md5('a')::ticket WHERE true
          false | UPDATE loan SET ref = uuid(md5('a')) WHERE true
          false | SELECT renew((random() * 9)::int)
          true | SELECT renew(CASE WHEN now() < '2030-01-01' THEN 1 END)
          true | SELECT renew(CASE WHEN 'now' < timestamp '2030-01-01' THEN 1 END)
          true | SELECT renew(1, clock_timestamp())
          true | SELECT renew(renew(1))
          true | UPDATE loan SET ref = md5(to_json(now())::text)::ticket WHERE true
          true | UPDATE loan SET ref = uuid(md5(currval('member_id_seq')::text)) WHERE true
          false | SELECT renew(n) FROM (SELECT (random() * 9)::int AS n) s
          true | SELECT renew(n) FROM (VALUES (extract(second FROM localtime)::int)) s (n)
          false | SELECT renew(n) FROM generate_series(1, (random() * 9)::int) n
          true | WITH b AS (INSERT INTO book DEFAULT VALUES RETURNING id) SELECT renew(id) FROM b
          """)
  void noticesValuesThatCouldBeSteeredAfterApproval(boolean steered, String sql) {
    assertThat(of(sql).steered()).isEqualTo(steered);
  }
}
