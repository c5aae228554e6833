package dev.countersign.model.proposal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class StateTest {
  private static List<State> before(State state) {
    return Arrays.stream(State.values()).filter(from -> from.next().contains(state)).toList();
  }

  @Test
  void nothingCommitsWithoutPassingTheVerifierAndAnApproval() {
    assertThat(before(State.COMMITTED)).containsExactly(State.APPROVED);
    assertThat(before(State.APPROVED)).containsExactly(State.RECEIVED, State.AWAITING_REVIEW);
    assertThat(before(State.AWAITING_REVIEW)).containsExactly(State.RECEIVED);
    assertThat(before(State.RECEIVED)).containsExactly(State.APPROVED);
  }

  @Test
  void everyOpenProposalCanBeWithdrawnAndNoEndedOneMoves() {
    assertThat(Arrays.stream(State.values()).filter(state -> !state.isFinal()))
        .containsExactlyElementsOf(before(State.WITHDRAWN));
    assertThat(before(State.WITHDRAWN))
        .containsExactly(State.RECEIVED, State.AWAITING_REVIEW, State.APPROVED);
  }
}
