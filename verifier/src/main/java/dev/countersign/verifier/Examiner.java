package dev.countersign.verifier;

import dev.countersign.database.Database;
import dev.countersign.database.records.Budgets;
import dev.countersign.database.records.Policies;
import dev.countersign.database.sandbox.Group;
import dev.countersign.database.sandbox.Job;
import dev.countersign.database.sandbox.Measurement;
import dev.countersign.database.sandbox.Preparer;
import dev.countersign.rules.Problem;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.approval.Approval;
import dev.countersign.rules.effect.Effect;
import dev.countersign.rules.effect.EffectSummary;
import dev.countersign.rules.policy.ReviewTerms;
import dev.countersign.rules.policy.Ruling;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.rules.proposal.Verification;
import dev.countersign.rules.seal.Seal;
import dev.countersign.rules.seal.Sealer;
import dev.countersign.runtime.ServiceContext;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decides on one revision: guard, dry run, rules. It writes nothing. */
final class Examiner {
  private final ServiceContext context;
  private final Preparer preparer;
  private final DryRuns dryRuns;

  Examiner(ServiceContext context, Database firstRuns, Database secondRuns) {
    this.context = context;
    this.preparer = new Preparer(context.catalogs(), firstRuns);
    this.dryRuns = new DryRuns(context.catalogs(), firstRuns, secondRuns);
  }

  Verdict examine(Proposal proposal) throws SQLException, InterruptedException {
    Policies.Version policy = proposal.cause() == null ? context.policy() : context.freshPolicy();
    try {
      Job job = preparer.prepare(proposal.submission(), policy.policy());
      Measurement first = dryRuns.once(job);
      Ruling ruling = ruling(proposal, job, first.effect());
      if (!(ruling instanceof Ruling.Review)) {
        return verdict(proposal, policy.version(), job, ofOneRun(job, first), ruling);
      }
      DryRuns.Preview preview = dryRuns.again(job, first);
      return verdict(
          proposal, policy.version(), job, preview, ruling(proposal, job, preview.run().effect()));
    } catch (Refusal refusal) {
      return rejection(proposal, policy.version(), refusal.problem(), null);
    }
  }

  /**
   * The verdicts on those of the proposals that a rule approves at once. The others need {@link
   * #examine}.
   */
  Map<UUID, Verdict> examineTogether(List<Proposal> proposals) throws SQLException {
    Policies.Version policy = context.policy();
    Map<UUID, Verdict> verdicts = new HashMap<>();
    Group group = Group.of(proposals, preparer, policy.policy()).orElse(null);
    if (group == null) {
      return verdicts;
    }
    Map<UUID, Measurement> runs = dryRuns.once(group);
    for (Group.Member member : group.members()) {
      Proposal proposal = member.proposal();
      Measurement run = runs.get(proposal.id());
      Ruling ruling = run == null ? null : ruling(proposal, member.job(), run.effect());
      if (run == null || !(ruling instanceof Ruling.Approve)) {
        // The later members saw this one's writes, which may never commit.
        break;
      }
      verdicts.put(
          proposal.id(),
          verdict(proposal, policy.version(), member.job(), ofOneRun(member.job(), run), ruling));
    }
    return verdicts;
  }

  private static DryRuns.Preview ofOneRun(Job job, Measurement run) {
    return new DryRuns.Preview(
        run,
        new Sealer(job.authorship(), job.policy().unboundColumns()).ofOneRun(run.observation()));
  }

  private Ruling ruling(Proposal proposal, Job job, Effect effect) throws SQLException {
    Ruling ruling =
        Approval.decide(
            proposal, job.view().agent(), effect, job.isDdl(), job.view().catalog()::lineOf);
    return ruling instanceof Ruling.Approve approve && !hasRoom(job, approve)
        ? approve.overBudget()
        : ruling;
  }

  private boolean hasRoom(Job job, Ruling.Approve approve) throws SQLException {
    Ruling.Spend spend = approve.spend();
    return spend == null
        || context
            .database()
            .call(connection -> Budgets.hasRoom(connection, job.agent(), approve.rule(), spend));
  }

  private static Verdict verdict(
      Proposal proposal, long policyVersion, Job job, DryRuns.Preview preview, Ruling ruling) {
    Measurement run = preview.run();
    Seal seal = preview.seal().withText(run.sealedText());
    EffectSummary summary = run.summary(seal.digest(run.observation()), job.view());
    if (ruling instanceof Ruling.Deny deny) {
      return rejection(proposal, policyVersion, deny.problem(), summary);
    }
    Instant now = Instant.now();
    ReviewTerms terms = ruling instanceof Ruling.Review review ? review.terms() : null;
    if (terms != null && job.undo() != null) {
      terms = job.undo().brief(terms, run.effect());
    }
    Verification verification =
        new Verification(
            proposal.id(),
            proposal.revision(),
            now,
            terms == null ? State.APPROVED : State.AWAITING_REVIEW,
            policyVersion,
            proposal.cause(),
            summary,
            terms,
            run.results(),
            null,
            now.plus(job.view().agent().expiresAfter()));
    return Verdict.of(
        verification,
        ruling instanceof Ruling.Approve approve ? approve.rule().name() : null,
        seal.mark(run.observation()).changes(),
        terms == null ? null : seal);
  }

  private static Verdict rejection(
      Proposal proposal, long policyVersion, Problem problem, @Nullable EffectSummary effect) {
    return Verdict.of(
        new Verification(
            proposal.id(),
            proposal.revision(),
            Instant.now(),
            State.REJECTED,
            policyVersion,
            proposal.cause(),
            effect,
            null,
            List.of(),
            problem,
            null),
        null,
        List.of(),
        null);
  }
}
