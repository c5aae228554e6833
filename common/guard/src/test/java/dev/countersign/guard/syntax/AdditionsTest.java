package dev.countersign.guard.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.model.Refusal;
import org.junit.jupiter.api.Test;

class AdditionsTest {
  private static final Parser PARSER = new Parser();
  private static final String SQL =
      "UPDATE t SET é = 'ü' WHERE a OR CASE WHEN (b) THEN t.end END RETURNING f(x)";
  private static final int CONDITION = 7;

  private final Additions additions = new Additions(SQL, Lexer.tokens(SQL));

  private String applied() {
    return additions.applyTo(PARSER.parse(SQL).get(0), PARSER);
  }

  @Test
  void aConditionIsJoinedToTheWholeOfTheOriginalOne() {
    additions.wrap(
        CONDITION, additions.endOf(CONDITION, "returning"), "id > 1 AND id < 5 AND (", ")");

    assertThat(applied())
        .contains("id > 1 AND id < 5 AND (a OR CASE WHEN (b) THEN t.end END)  RETURNING");
  }

  @Test
  void anAdditionThatRegroupsTheStatementIsRefused() {
    additions.wrap(CONDITION, CONDITION, "id = 1 OR ", "");

    assertThatThrownBy(this::applied).isInstanceOf(Refusal.class);
  }

  @Test
  void anAdditionThatRenamesAColumnIsRefused() {
    additions.after(Lexer.tokens(SQL).size() - 1, " AS other");

    assertThatThrownBy(this::applied).isInstanceOf(Refusal.class);
  }
}
