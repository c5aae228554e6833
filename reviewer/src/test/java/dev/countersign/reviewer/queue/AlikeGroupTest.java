package dev.countersign.reviewer.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.UndoOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AlikeGroupTest {
  private static final QualifiedName REFUND = QualifiedName.parse("public.refund");
  private static final ColumnRoles ROLES =
      new ColumnRoles(
          new TableShape(
              REFUND,
              List.of(
                  new TableShape.Column(
                      "amount", "numeric", TableShape.Kind.DECIMAL, TableShape.Filling.STEADY)),
              List.of()),
          Map.of());

  @Test
  void anotherAgentsProposalIsNotGroupedAndAnUnusualOneIsSetApart() {
    List<Waiting> queue = new ArrayList<>();
    IntStream.range(55, 65).forEach(amount -> queue.add(refund("bot", "" + amount, "EUR")));
    queue.add(refund("bot", "9000", "EUR"));
    queue.add(refund("other-bot", "60", "EUR"));

    List<AlikeGroup> groups = AlikeGroup.of(queue, table -> ROLES);

    assertThat(groups).extracting(AlikeGroup::size).containsExactly(11, 1);
    assertThat(groups.get(0).unusual())
        .extracting(AlikeGroup.Unusual::waiting)
        .containsExactly(queue.get(10));
    assertThat(groups.get(0).kinds().get(0).ranges())
        .containsExactly("amount from 55 to 64, 595 in all");
    assertThat(groups.get(0).kinds().get(0).same()).containsExactly("note");
  }

  @Test
  void maskedValuesAreNeverSaidToBeTheSame() {
    List<Waiting> queue = List.of(refund("bot", "5", Row.MASKED), refund("bot", "5", Row.MASKED));

    assertThat(AlikeGroup.of(queue, table -> ROLES).get(0).kinds().get(0).differing())
        .containsExactly("note");
  }

  private static Waiting refund(String agent, String amount, String note) {
    Row row = new Row(List.of("amount", "note"), new String[] {amount, note});
    Submission submission =
        new Submission(
            UUID.randomUUID(),
            Instant.EPOCH,
            Agent.named(agent),
            List.of(),
            null,
            null,
            List.of(),
            null,
            UndoOptions.DEFAULT,
            null);
    return new Waiting(
        Proposal.received(submission),
        List.of(
            new Change(
                REFUND,
                Operation.INSERT,
                null,
                null,
                row,
                row.columns(),
                List.of(),
                false,
                false,
                List.of())));
  }
}
