package dev.countersign.executor;

import dev.countersign.database.Jdbc;
import dev.countersign.database.records.Budgets;
import dev.countersign.database.records.Callers;
import dev.countersign.database.records.Changes;
import dev.countersign.database.sandbox.Job;
import dev.countersign.database.sandbox.Measurement;
import dev.countersign.rules.Json;
import dev.countersign.rules.Problem;
import dev.countersign.rules.Reason;
import dev.countersign.rules.effect.Change;
import dev.countersign.rules.effect.EffectSummary;
import dev.countersign.rules.policy.ReviewTerms;
import dev.countersign.rules.policy.Rules;
import dev.countersign.rules.policy.Ruling;
import dev.countersign.rules.proposal.Cause;
import dev.countersign.rules.proposal.Decision;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.Verification;
import dev.countersign.rules.seal.SameRows;
import dev.countersign.rules.seal.Seal;
import dev.countersign.rules.seal.Sealer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Decides whether the approvals on record cover the effect that was just measured. It takes no
 * other service's word for it: the state says approved, but the decisions are counted again, under
 * the policy of this moment.
 */
final class Mandate {
  /**
   * A digest that misses this often while the rows and the preview stand still will never be met.
   */
  private static final int MOST_MISSES = 3;

  /** A preview that moves may follow rows that are only read, but it may also follow the clock. */
  private static final int MOST_MISSES_WHILE_MOVING = 10;

  sealed interface Check {}

  /** {@code digest} is the one that was approved. */
  record Holds(Seal seal, String digest) implements Check {}

  record Lacks(Result result) implements Check {}

  private final Connection transaction;
  private final Proposal proposal;
  private final Job job;

  Mandate(Connection transaction, Proposal proposal, Job job) {
    this.transaction = transaction;
    this.proposal = proposal;
    this.job = job;
  }

  Check check(Measurement run) throws SQLException {
    Ruling ruling = Rules.decide(job.view().agent(), run.effect(), job.view().catalog()::lineOf);
    if (ruling instanceof Ruling.Deny deny) {
      return new Lacks(new Result.Refused(deny.problem()));
    }
    Verification verification = proposal.verification().orElse(null);
    EffectSummary previewed = verification == null ? null : verification.effect();
    if (verification == null || previewed == null) {
      return lapsed(Cause.APPROVALS_LACKING);
    }
    ReviewTerms asked = verification.review();
    return asked == null
        ? byRule(ruling, run, previewed.digest())
        : byPeople(ruling, asked, run, previewed.digest());
  }

  private Check byRule(Ruling ruling, Measurement run, String digest) throws SQLException {
    if (!(ruling instanceof Ruling.Approve approve)
        || job.isDdl()
        || proposal.submission().isUndo()) {
      return lapsed(Cause.RULE_LAPSED);
    }
    String by = Decision.RULE_PREFIX + approve.rule().name();
    Ruling.Spend spend = approve.spend();
    if (proposal.decisions().stream()
            .noneMatch(
                decision -> decision.revision() == proposal.revision() && decision.by().equals(by))
        || (spend != null && !Budgets.spend(transaction, job.agent(), approve.rule(), spend))) {
      return lapsed(Cause.RULE_LAPSED);
    }
    return new Holds(
        new Sealer(job.authorship(), job.policy().unboundColumns()).ofOneRun(run.observation()),
        digest);
  }

  private Check byPeople(Ruling ruling, ReviewTerms asked, Measurement run, String digest)
      throws SQLException {
    Optional<Seal> stored = seal(proposal.revision());
    if (stored.isEmpty()) {
      return lapsed(Cause.EFFECT_CHANGED);
    }
    Seal seal = stored.get().withText(run.sealedText());
    ReviewTerms terms = ruling instanceof Ruling.Review review ? review.terms() : asked;
    List<Decision> approvals = standing(proposal.approvals(terms));
    if (!seal.digest(run.observation()).equals(digest)) {
      List<Change> preview = preview(proposal.revision());
      boolean loose =
          !approvals.isEmpty()
              && !job.isDdl()
              && !proposal.submission().isUndo()
              && approvals.stream()
                  .allMatch(approval -> approval.binding() == Decision.Binding.SAME_ROWS);
      if (!(loose
          && seal.digest(preview, seal.session()).equals(digest)
          && SameRows.hold(seal, preview, run.observation()))) {
        return missed(stored.get(), preview, run.effect().changes());
      }
    }
    return approvals.size() >= Math.max(1, terms.approvals())
        ? new Holds(seal, digest)
        : lapsed(Cause.APPROVALS_LACKING);
  }

  /** An approval made with a token falls with that token. */
  private List<Decision> standing(List<Decision> approvals) throws SQLException {
    Set<String> revoked =
        Callers.revoked(
            transaction, approvals.stream().map(Decision::keyId).filter(Objects::nonNull).toList());
    return approvals.stream()
        .filter(approval -> approval.keyId() == null || !revoked.contains(approval.keyId()))
        .toList();
  }

  private Check missed(Seal seal, List<Change> preview, List<Change> measured) throws SQLException {
    int misses =
        startingPoints(preview).equals(startingPoints(measured)) ? proposal.misses() + 1 : 0;
    if (misses >= MOST_MISSES && repeatsEarlierPreview(seal, preview)) {
      return unmet(misses, "although its preview had not changed");
    }
    if (misses >= MOST_MISSES_WHILE_MOVING) {
      return unmet(misses, "because the clock, or rows that it reads, moved during each review");
    }
    return new Lacks(new Result.Lapsed(Cause.EFFECT_CHANGED, misses));
  }

  /** If data had caused the miss before this one, the preview that followed would have shown it. */
  private boolean repeatsEarlierPreview(Seal seal, List<Change> preview) throws SQLException {
    int revision = proposal.revision() - 1;
    Seal earlier = seal(revision).orElse(null);
    return earlier != null
        && seal.withText(earlier.text())
            .digest(preview(revision), earlier.session())
            .equals(seal.digest(preview, seal.session()));
  }

  private static Check unmet(int misses, String why) {
    return new Lacks(
        new Result.Refused(
            Problem.of(
                Reason.NONDETERMINISTIC_EFFECT,
                "The effect at commit differed from the approved one "
                    + misses
                    + " times, "
                    + why
                    + ".",
                "Choose the values yourself and pass them as parameters. If a trigger makes one, the operator can list its column in database.unbound_columns.")));
  }

  private Optional<Seal> seal(int revision) throws SQLException {
    return Jdbc.first(
        transaction,
        "SELECT seal FROM countersign_state.preview WHERE proposal_id = ? AND revision = ? AND part = 0 AND seal IS NOT NULL",
        row -> Json.read(row.getString(1), Seal.class),
        proposal.id(),
        revision);
  }

  private List<Change> preview(int revision) throws SQLException {
    return Changes.preview(transaction, proposal.id(), revision, 0, Integer.MAX_VALUE);
  }

  private static Map<List<?>, Long> startingPoints(List<Change> changes) {
    return changes.stream()
        .collect(
            Collectors.groupingBy(
                change -> Arrays.asList(change.table(), change.before()), Collectors.counting()));
  }

  private Check lapsed(Cause cause) {
    return new Lacks(new Result.Lapsed(cause, proposal.misses()));
  }
}
