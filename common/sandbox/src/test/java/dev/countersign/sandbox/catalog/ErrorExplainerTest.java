package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.errors.ErrorExplainer;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.policy.Tenancy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.util.PSQLException;

class ErrorExplainerTest {
  private static Library library = Library.create(true);

  @BeforeAll
  static void addRows() {
    library
        .database()
        .execute(
            """
        INSERT INTO wage VALUES (1, 1, 1);
        CREATE FUNCTION public.pay() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM wage; RETURN NEW; END';
        CREATE TRIGGER pay BEFORE INSERT ON room FOR EACH ROW EXECUTE FUNCTION pay();
        CREATE SCHEMA cellar;
        CREATE TABLE cellar.cask (id int);
        CREATE SEQUENCE public.wage_slip MAXVALUE 2 START 2;
        SELECT nextval('wage_slip');
        CREATE FUNCTION public.vet() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
        DECLARE built text := 'built from ' || NEW.note;
        BEGIN
          CASE NEW.id
            WHEN 1 THEN RAISE EXCEPTION 'The note % isn''t 100%% fit; see %', NEW.note, NEW.id USING HINT = 'Mend it';
            WHEN 2 THEN RAISE check_violation USING MESSAGE = format('%s violates "taste"', NEW.note);
            WHEN 3 THEN RAISE USING ERRCODE = '42501', MESSAGE = 'Not allowed: ' || NEW.note;
            WHEN 4 THEN RAISE '%', built;
            WHEN 5 THEN RAISE 'No wage for %', NEW.note USING ERRCODE = '22023';
            WHEN 6 THEN RAISE '% on % is closed', TG_OP, TG_TABLE_NAME;
            WHEN 7 THEN UPDATE wage SET amount = 2;
            WHEN 8 THEN PERFORM nextval('wage_slip');
            WHEN 10 THEN RAISE 'Cannot change %: row is %', TG_TABLE_NAME, NEW.note;
            WHEN 11 THEN RAISE EXCEPTION '%', format('Order %s is shut', NEW.id);
            WHEN 12 THEN DELETE FROM wage;
            WHEN 13 THEN BEGIN PERFORM 'wage: wage'::int; EXCEPTION WHEN OTHERS THEN RAISE 'Lost % to %: %', NEW.id, SQLERRM, NEW.note; END;
            WHEN 9 THEN ASSERT false, 'Never on a Sunday';
          END CASE;
          RETURN NEW;
        END $$;
        CREATE TRIGGER vet BEFORE INSERT ON event FOR EACH ROW EXECUTE FUNCTION vet();
        CREATE FUNCTION public.shut() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN RAISE '% on % is closed', TG_OP, TG_TABLE_NAME; END $$;
        CREATE TRIGGER shut BEFORE UPDATE ON wage FOR EACH ROW EXECUTE FUNCTION shut();
        CREATE FUNCTION public.keep() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN RAISE '%', format('%2$s stays in %1$I', TG_TABLE_NAME, OLD.amount); END $$;
        CREATE TRIGGER keep BEFORE DELETE ON wage FOR EACH ROW WHEN (current_user <> 'library_agent') EXECUTE FUNCTION keep();
        """);
    library = library.reloaded(Tenancy.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          DELETE FROM member WHERE id = 1 | foreign_key_violation | withheld
          INSERT INTO room VALUES (1, 'wage') | insufficient_privilege | Permission denied
          INSERT INTO badge (id) VALUES (2) | unique_violation | withheld
          INSERT INTO member (id, name) VALUES (1, 'a') | unique_violation | member_pkey
          INSERT INTO member (id) VALUES (5) | not_null_violation | column "name"
          INSERT INTO loan (id, member_id) VALUES (1, 9) | foreign_key_violation | loan_member_id_fkey
          SELECT 'wage'::int | invalid_text_representation | "wage"
          SELECT wage.name, count(*) FROM member wage | grouping_error | wage.name
          INSERT INTO event VALUES (1, NULL, 'x y') | raise_exception | The note x y isn't 100% fit; see 1
          INSERT INTO event VALUES (2, NULL, 'x') | check_violation | x violates "taste"
          INSERT INTO event VALUES (3, NULL, 'x') | insufficient_privilege | Not allowed: x
          INSERT INTO event VALUES (4, NULL, 'x') | raise_exception | withheld
          INSERT INTO event VALUES (5, NULL, 'x') | invalid_parameter_value | withheld
          INSERT INTO event (id) VALUES (6) | raise_exception | INSERT on event_old is closed
          INSERT INTO event (id) VALUES (7) /* wage */ | raise_exception | UPDATE on ... is closed
          INSERT INTO event VALUES (10, NULL, 'paid') | raise_exception | Cannot change event_old: row is paid
          INSERT INTO event (id) VALUES (11) | raise_exception | Order 11 is shut
          INSERT INTO event (id) VALUES (12) | raise_exception | ... stays in ...
          INSERT INTO event VALUES (13, NULL, 'x') | raise_exception | Lost 13 to ...: x
          INSERT INTO event (id) VALUES (8) /* wage_slip */ | sequence_generator_limit_exceeded | withheld
          INSERT INTO event (id) VALUES (9) | assert_failure | Never on a Sunday
          SELECT 'public.englsh'::regconfig | undefined_object | public.englsh
          """)
  void showsAMessageOnlyIfItNamesNothingHidden(String sql, String reason, String message) {
    Problem problem = failure(sql, List.of());
    assertThat(problem.reason()).isEqualTo(reason);
    assertThat(problem.message()).contains(message);
    assertThat(problem.hint().contains("Follow its message"))
        .isEqualTo(problem.sqlstate().startsWith("P0") && !message.equals("withheld"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT $1::regconfig",
        "SELECT lower(upper($1))::regdictionary",
        "SELECT ($1 || '.x')::regconfig",
        "SELECT ('x.' || $1)::regconfig",
        "SELECT ($1 || '.x.y')::regconfig",
        "SELECT now() AT TIME ZONE ('x\" ' || $1 || ' \"x')",
        "SELECT ('x\" ' || $1 || ' \"x')::regconfig",
        "SELECT date_trunc('x\" ' || $1 || ' \"x', now())",
        "SELECT ('x\" ' || $1 || ' \"x')::int",
        "SELECT ('$.a ' || $1)::jsonpath",
        "SELECT pg_catalog.normalize('a', $1)",
        "INSERT INTO event VALUES (1, NULL, $1)",
        "INSERT INTO event VALUES (2, NULL, '\"' || $1 || '\"')",
        "INSERT INTO event VALUES (3, NULL, $1)",
        "INSERT INTO event VALUES (4, NULL, $1)",
        "INSERT INTO event VALUES (10, NULL, $1)",
        "INSERT INTO event VALUES (10, NULL, $1 || ': row is ' || $1)",
        "DELETE FROM member WHERE id = 1 AND $1 <> ''"
      })
  void aHiddenNameThatTheAgentSuppliesIsAnsweredAsAnyOtherWord(String sql) {
    assertThat(
            Stream.of("nothing", "wage", "vault", "cellar", "countersign")
                .map(word -> Json.write(failure(sql, List.of(word))).replace(word, "X"))
                .distinct())
        .hasSize(1);
  }

  private static Problem failure(String sql, List<String> parameters) {
    CheckedStatement statement = library.check(sql);
    return library.explain(
        catchThrowableOfType(PSQLException.class, () -> library.run(statement.bind(parameters))),
        statement);
  }

  @ParameterizedTest
  @CsvSource({
    "57014,statement_timeout",
    "55P03,lock_timeout",
    "23999,integrity_constraint_violation",
    "AB123,raise_exception"
  })
  void namesEveryCondition(String sqlstate, String reason) {
    assertThat(ErrorExplainer.condition(sqlstate)).isEqualTo(reason);
  }
}
