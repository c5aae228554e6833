package dev.countersign.model.effect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class RecordTextTest {
  @Test
  void tellsNullFromEmptyAndUndoesQuoting() {
    assertThat(RecordText.parse("(,\"\",\"a \"\"b\"\"\",\"\\\\x00\",\"(1,2)\",plain,)", 7))
        .containsExactly(null, "", "a \"b\"", "\\x00", "(1,2)", "plain", null);
    assertThat(RecordText.parse("()", 1)).containsExactly((String) null);
    assertThat(RecordText.parse("()", 0)).isEmpty();
  }

  @Test
  void refusesTheWrongNumberOfColumns() {
    assertThatIllegalArgumentException().isThrownBy(() -> RecordText.parse("(1,2)", 1));
    assertThatIllegalArgumentException().isThrownBy(() -> RecordText.parse("(1,2)", 3));
  }
}
