package dev.countersign.guard.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.model.Refusal;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParserTest {
  private final Parser parser = new Parser();

  @Test
  void anErrorsPositionCountsCodePoints() {
    assertThatThrownBy(() -> parser.parse("SELECT '😀é' FROM WHERE"))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.problem().position()).isEqualTo(18));
  }

  @Test
  void stillWorksAfterInputThatExhaustsItsStack() {
    assertThatThrownBy(() -> parser.parse("SELECT 1" + "+1".repeat(100_000)))
        .isInstanceOfSatisfying(
            Refusal.class,
            refusal -> assertThat(refusal.problem().reason()).isEqualTo("too_complex"));
    assertThat(parser.parse("SELECT 1; DELETE FROM t"))
        .extracting(Node::type)
        .containsExactly("SelectStmt", "DeleteStmt");
  }

  @Test
  void anInterruptIsNotTakenForARefusal() {
    parser.parse("SELECT 1");
    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(() -> parser.parse("SELECT 1")).isNotInstanceOf(Refusal.class);
    } finally {
      Thread.interrupted();
    }
    assertThat(parser.parse("SELECT 1")).hasSize(1);
  }

  @Test
  void servesManyThreads() {
    assertThat(
            IntStream.range(0, 400)
                .parallel()
                .mapToObj(
                    i ->
                        parser
                            .parse("TABLE t" + i)
                            .get(0)
                            .list("fromClause")
                            .get(0)
                            .text("relname")))
        .containsExactlyElementsOf(IntStream.range(0, 400).mapToObj(i -> "t" + i).toList());
  }
}
