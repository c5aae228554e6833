package dev.countersign.reviewer.page;

import dev.countersign.model.Problem;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Outcome;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.Verification;
import dev.countersign.model.text.Nouns;
import dev.countersign.reviewer.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Each step of a proposal, and who took it. */
public final class Timeline {
  /** {@code state} colours the step; {@code note} is a comment or a reason. */
  public record Step(Instant at, State state, String who, String what, @Nullable String note) {}

  private static final String PRODUCT = "Countersign";

  private Timeline() {}

  public static List<Step> of(Proposal proposal) {
    Submission submission = proposal.submission();
    String proposer =
        Objects.requireNonNullElse(submission.requestedBy(), submission.agent().name());
    List<Step> steps = new ArrayList<>();
    steps.add(
        new Step(
            submission.at(),
            State.RECEIVED,
            proposer,
            submission.isUndo() ? "asked for this undo" : "proposed it",
            null));
    for (Verification verification : proposal.verifications()) {
      if (verification.verdict() != State.REJECTED) {
        steps.add(checked(verification));
      }
      proposal.decisions().stream()
          .filter(decision -> decision.revision() == verification.revision())
          .forEach(decision -> steps.add(decided(decision, proposal.revision() > 1)));
    }
    Outcome outcome = proposal.outcome();
    if (outcome != null && outcome.state() != State.DECLINED) {
      Problem problem = outcome.problem();
      steps.add(
          new Step(
              outcome.at(),
              outcome.state(),
              Objects.requireNonNullElse(outcome.by(), PRODUCT),
              ending(outcome.state()),
              problem == null ? null : problem.reason()));
    }
    return steps;
  }

  private static Step checked(Verification verification) {
    EffectSummary effect = verification.effect();
    Cause cause = verification.cause();
    String what =
        (verification.revision() == 1
                ? (effect != null && effect.job() != null ? "previewed samples" : "previewed it")
                : "previewed revision " + verification.revision())
            + (effect == null || effect.rows() == 0
                ? ""
                : ": " + Nouns.count(effect.rows(), "row"));
    return new Step(
        verification.at(),
        State.RECEIVED,
        PRODUCT,
        what,
        cause == null ? null : Words.cause(cause));
  }

  private static Step decided(Decision decision, boolean nameRevision) {
    String revision = nameRevision ? "revision " + decision.revision() : "it";
    String allowance =
        switch (Objects.requireNonNullElse(decision.binding(), Decision.Binding.EXACT)) {
          case EXACT -> "";
          case SAME_ROWS -> ", allowing for busy counters";
          case THESE_ROWS -> ", for these rows only";
        };
    return switch (decision.decision()) {
      case APPROVE -> step(decision, State.APPROVED, "approved " + revision + allowance);
      case DECLINE -> step(decision, State.DECLINED, "declined " + revision);
      case LEAVE_OUT -> step(decision, State.RECEIVED, "asked to leave rows out of " + revision);
    };
  }

  private static Step step(Decision decision, State state, String what) {
    return new Step(decision.at(), state, decision.by(), what, decision.comment());
  }

  private static String ending(State state) {
    return switch (state) {
      case COMMITTED -> "committed it";
      case REJECTED -> "rejected it";
      case WITHDRAWN -> "withdrew it";
      case EXPIRED -> "let it expire";
      case FAILED -> "could not commit it";
      case RECEIVED, AWAITING_REVIEW, APPROVED, DECLINED -> state.code();
    };
  }
}
