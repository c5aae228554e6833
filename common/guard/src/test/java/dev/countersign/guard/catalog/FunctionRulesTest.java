package dev.countersign.guard.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FunctionRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true  | BEGIN RETURN lower(x); END
          true  | DECLARE payroll text := $$FROM payroll$$; BEGIN /* FROM payroll */ RETURN payroll; END
          true  | BEGIN RETURN (SELECT name FROM customer); END
          true  | BEGIN RETURN CASE WHEN x = '' THEN x ELSE f(x) END; END
          false | BEGIN RETURN (SELECT salary FROM payroll); END
          false | DECLARE a text := (SELECT salary FROM public.payroll); BEGIN RETURN a; END
          false | DECLARE c CURSOR FOR TABLE payroll; BEGIN RETURN x; END
          false | BEGIN RETURN x; EXCEPTION WHEN others THEN RAISE '%', pay(x); END
          false | BEGIN IF false THEN DELETE FROM note; END IF; RETURN x; END
          false | BEGIN RETURN (SELECT email FROM customer); END
          false | BEGIN RETURN (SELECT c::text FROM customer c); END
          false | DECLARE c refcursor; BEGIN OPEN c FOR EXECUTE x; RETURN x; END
          false | BEGIN FOR x IN EXECUTE 'SELECT 1' LOOP END LOOP; RETURN x; END
          false | BEGIN this is not PL/pgSQL
          """)
  void anImmutableFunctionIsJudgedByItsBody(boolean allowed, String body) {
    AgentView view =
        new SampleCatalog()
            .personal("customer", "email")
            .function("pay", "BEGIN RETURN (SELECT salary FROM payroll); END")
            .function("f", body)
            .view();
    Routine function = view.catalog().routines(new QualifiedName("public", "f")).get(0);
    assertThat(view.functions().isAllowed(function)).isEqualTo(allowed);
  }
}
