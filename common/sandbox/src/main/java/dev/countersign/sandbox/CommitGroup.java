package dev.countersign.sandbox;

import dev.countersign.model.Refusal;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.proposal.Proposal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Small proposals of one agent that share a round trip, because they are waiting anyway. Each is
 * still run, measured and judged by itself. A group has little patience: whatever is slow, blocked
 * or out of the ordinary goes back to the queue, to be run alone under the agent's own limits.
 */
public record CommitGroup(List<Member> members) {

  /** A proposal, and its task. */
  public record Member(Proposal proposal, SandboxTask task) {}

  /**
   * Whether a proposal may share a group. It must be a single statement, for an earlier member
   * leaves the transaction's constraints immediate.
   */
  private static boolean isPlain(Proposal proposal) {
    return proposal.revision() == 1
        && proposal.submission().job() == null
        && proposal.submission().statements().size() == 1
        && proposal.verifications().stream()
            .allMatch(verification -> verification.review() == null);
  }

  /**
   * Those of the proposals that pass the guard, if there are several and a rule could approve them.
   */
  public static Optional<CommitGroup> of(
      List<Proposal> proposals, TaskPreparer preparer, Policy policy) throws SQLException {
    if (policy.agent(proposals.get(0).agent().name()).stream()
        .flatMap(agent -> agent.rules().stream())
        .noneMatch(rule -> rule.then() == Rule.Action.APPROVE)) {
      return Optional.empty();
    }
    List<Member> members = new ArrayList<>();
    for (Proposal proposal : proposals) {
      if (!isPlain(proposal) || !proposal.agent().equals(proposals.get(0).agent())) {
        continue;
      }
      try {
        SandboxTask task = preparer.prepare(proposal.submission(), policy);
        if (!task.isDdl()
            && !task.reachesOutside()
            && (members.isEmpty() || members.get(0).task().view() == task.view())) {
          members.add(new Member(proposal, task));
        }
      } catch (Refusal alone) {
        // It gets its refusal when it is run by itself.
      }
    }
    return members.size() > 1 ? Optional.of(new CommitGroup(members)) : Optional.empty();
  }

  SandboxTask task() {
    return SandboxTask.together(members.stream().map(Member::task).toList());
  }
}
