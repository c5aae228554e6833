package dev.countersign.database.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.guard.CheckedStatement;
import dev.countersign.guard.DatabaseError;
import dev.countersign.guard.Hints;
import dev.countersign.rules.Problem;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

class HintsTest {
  private static final Library LIBRARY = Library.create(true);

  @BeforeAll
  static void addRows() {
    LIBRARY
        .database()
        .execute(
            """
        INSERT INTO wage VALUES (1, 1, 1);
        CREATE FUNCTION public.pay() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM wage; RETURN NEW; END';
        CREATE TRIGGER pay BEFORE INSERT ON room FOR EACH ROW EXECUTE FUNCTION pay();
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          DELETE FROM member WHERE id = 1 | foreign_key_violation | withheld
          INSERT INTO room VALUES (1, 'wage') | insufficient_privilege | withheld
          INSERT INTO badge (id) VALUES (2) | unique_violation | withheld
          INSERT INTO member (id, name) VALUES (1, 'a') | unique_violation | member_pkey
          INSERT INTO member (id) VALUES (5) | not_null_violation | column "name"
          INSERT INTO loan (id, member_id) VALUES (1, 9) | foreign_key_violation | loan_member_id_fkey
          SELECT 'wage'::int | invalid_text_representation | "wage"
          SELECT wage.name, count(*) FROM member wage | grouping_error | wage.name
          """)
  void showsAMessageOnlyIfItNamesNothingHidden(String sql, String reason, String message) {
    CheckedStatement statement = LIBRARY.check(sql);
    assertThatThrownBy(() -> LIBRARY.run(statement.text()))
        .isInstanceOfSatisfying(
            PSQLException.class,
            failure -> {
              ServerErrorMessage error = failure.getServerErrorMessage();
              Problem problem =
                  Hints.explain(
                      new DatabaseError(
                          error.getSQLState(),
                          error.getMessage(),
                          error.getSchema(),
                          error.getTable()),
                      statement,
                      LIBRARY.view());
              assertThat(problem.reason()).isEqualTo(reason);
              assertThat(problem.message()).contains(message);
            });
  }

  @ParameterizedTest
  @CsvSource({
    "57014,statement_timeout",
    "55P03,lock_timeout",
    "23999,integrity_constraint_violation",
    "AB123,raise_exception"
  })
  void namesEveryCondition(String sqlstate, String reason) {
    assertThat(Hints.condition(sqlstate)).isEqualTo(reason);
  }
}
