package dev.countersign.guard.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.model.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlScriptTest {
  @Test
  void splitsOnlyAtSemicolonsOutsideQuotesAndComments() {
    String second =
        "UPDATE \"a;b\" SET c = E'\\';', d = $x$;$$;$x$ /* ; /* ; */ ; */ WHERE e = 'f;''g'";
    assertThat(
            SqlScript.statements(
                "-- first;\r\nBEGIN;\r\nDELETE FROM t WHERE id = 1;;\r\n"
                    + second
                    + ";\r\ncommit work; -- done"))
        .containsExactly("DELETE FROM t WHERE id = 1", second);
  }

  @Test
  void anEscapeStringKeepsItsRulesOnTheNextLine() {
    assertThat(SqlScript.statements("SELECT E'a' -- more\n'\\';'; SELECT 2")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "SELECT 1;~SELECT 'a;|Line 2: a quote",
        "SELECT 1; /* a|Line 1: a quote or a comment",
        "~~\\set ON_ERROR_STOP on~SELECT 1|Line 3: psql",
        "BEGIN;~SELECT 1;~ROLLBACK;|Line 1: a proposal is one transaction",
        "BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT 1; COMMIT|so BEGIN cannot",
        "BEGIN; SELECT 1;~COMMIT; BEGIN; SELECT 2; COMMIT|Line 2: a proposal",
        "BEGIN; COMMIT; -- nothing|no statement"
      })
  void namesWhatIsWrong(String script, String message) {
    assertThatThrownBy(() -> SqlScript.statements(script.replace('~', '\n')))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message);
  }
}
