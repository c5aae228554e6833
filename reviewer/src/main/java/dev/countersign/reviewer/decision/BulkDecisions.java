package dev.countersign.reviewer.decision;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.model.Failure;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.text.Nouns;
import dev.countersign.platform.Health;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Problems;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decides many proposals in one request. Each is an ordinary decision, and fails by itself. */
public final class BulkDecisions {
  private static final int MOST_ITEMS = 1000;

  /** A proposal, and the digest of the effect that the reviewer read. */
  public record Item(@Nullable String id, @Nullable String digest) {}

  /** What became of one item: its state after the decision, or why there was none. */
  public record Result(@Nullable String id, @Nullable State state, @Nullable Problem problem) {}

  private final ProposalAnswers answers;
  private final Decisions decisions;
  private final Health health;

  public BulkDecisions(ProposalAnswers answers, Decisions decisions, Health health) {
    this.health = health;
    this.answers = answers;
    this.decisions = decisions;
  }

  /** One result for each item, in order. Once the database fails, the rest are not tried. */
  public List<Result> decide(
      Reviewer reviewer, boolean approve, List<Item> items, @Nullable String comment) {
    if (items.size() > MOST_ITEMS) {
      throw new Refusal(
          Reason.TOO_LARGE,
          "One request decides at most " + Nouns.count(MOST_ITEMS, "proposal") + ".",
          "Split it into several.");
    }
    String said = Decisions.checked(comment);
    List<Result> results = new ArrayList<>();
    Problem outage = null;
    for (Item item : items) {
      try {
        results.add(
            outage == null
                ? new Result(item.id(), decideOne(reviewer, approve, item, said).state(), null)
                : new Result(item.id(), null, outage));
      } catch (Refusal refusal) {
        results.add(new Result(item.id(), null, refusal.problem()));
      } catch (SQLException | Failure e) {
        outage = Problems.of(e, health);
        results.add(new Result(item.id(), null, outage));
      }
    }
    return results;
  }

  private Proposal decideOne(
      Reviewer reviewer, boolean approve, Item item, @Nullable String comment) throws SQLException {
    if (item.id() == null || item.digest() == null) {
      throw Bodies.invalid(
          "An item needs both id and digest.", "Send effect.digest of the revision that you read.");
    }
    UUID id = answers.find(reviewer, item.id()).id();
    return approve
        ? decisions.approve(reviewer, id, item.digest(), Decision.Binding.EXACT, comment)
        : decisions.decline(reviewer, id, item.digest(), comment);
  }
}
