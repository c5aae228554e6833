package dev.countersign.verifier;

import dev.countersign.model.Problem;
import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.model.approval.Approval;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.RowKey;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.policy.Ruling;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.ProposalOrigin;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Verification;
import dev.countersign.platform.LivePolicy;
import dev.countersign.sandbox.CommitGroup;
import dev.countersign.sandbox.EffectValidator;
import dev.countersign.sandbox.Measurement;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.TaskPreparer;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.records.Bindings;
import dev.countersign.store.records.Budgets;
import dev.countersign.store.records.Jobs;
import dev.countersign.store.records.Policies;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.SecretParameters;
import dev.countersign.store.records.Verdict;
import dev.countersign.undo.UndoForecast;
import dev.countersign.undo.UndoTasks;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Decides on one revision: guard, dry run, rules. It writes nothing. */
final class ProposalVerifier {
  private final Database database;
  private final LivePolicy livePolicy;
  private final Clock clock;
  private final TaskPreparer preparer;
  private final DryRuns dryRuns;
  private final UndoForecast forecast;
  private final Database firstRuns;

  ProposalVerifier(
      Database database,
      LivePolicy livePolicy,
      Catalogs catalogs,
      Clock clock,
      Database firstRuns,
      Database secondRuns,
      SecretParameters secretParameters) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.clock = clock;
    this.firstRuns = firstRuns;
    this.preparer = new TaskPreparer(catalogs, firstRuns, secretParameters, UndoTasks::prepare);
    this.dryRuns = new DryRuns(catalogs, firstRuns, secondRuns);
    this.forecast = new UndoForecast(new EffectValidator(catalogs), firstRuns);
  }

  Verdict examine(Proposal proposal, RunLimits limits) throws SQLException, InterruptedException {
    Policies.Version policy =
        proposal.cause() == null ? livePolicy.current() : livePolicy.refresh();
    try {
      if (proposal.submission().job() instanceof JobRole.Whole job) {
        return examineJob(proposal, job, policy, limits);
      }
      SandboxTask task = preparer.prepare(proposal.submission(), policy.policy());
      Previews previews = new Previews(proposal, task, preparer, dryRuns, limits);
      Preview preview;
      if (ProposalOrigin.of(proposal) instanceof ProposalOrigin.Narrowed) {
        preview = narrowed(proposal, previews);
      } else {
        Measurement first = dryRuns.run(task, 0, limits);
        Ruling ruling = ruling(proposal, task, first.effect(), forecast.lazily(task, limits));
        if (!(ruling instanceof Ruling.Review)) {
          return verdict(proposal, policy.version(), Preview.ofOneRun(task, first), ruling);
        }
        preview = previews.after(first);
      }
      UndoForecast.Lazy undo = forecast.lazily(preview.task(), limits);
      Ruling ruling = ruling(proposal, task, preview.run().effect(), undo);
      if (ruling instanceof Ruling.Review review) {
        ruling = new Ruling.Review(review.terms().withReversible(undo.get()));
      }
      return verdict(proposal, policy.version(), preview, ruling);
    } catch (Refusal refusal) {
      return rejection(proposal, policy.version(), refusal.problem(), null);
    }
  }

  /**
   * The verdicts on those of the proposals that a rule approves at once. The others need {@link
   * #examine}.
   */
  Map<UUID, Verdict> examineTogether(List<Proposal> proposals, RunLimits limits)
      throws SQLException {
    Policies.Version policy = livePolicy.current();
    Map<UUID, Verdict> verdicts = new HashMap<>();
    CommitGroup group = CommitGroup.of(proposals, preparer, policy.policy()).orElse(null);
    if (group == null) {
      return verdicts;
    }
    Map<UUID, Measurement> runs = dryRuns.run(group, limits);
    for (CommitGroup.Member member : group.members()) {
      Proposal proposal = member.proposal();
      Measurement run = runs.get(proposal.id());
      Ruling ruling =
          run == null
              ? null
              : ruling(
                  proposal, member.task(), run.effect(), forecast.lazily(member.task(), limits));
      if (run == null || !(ruling instanceof Ruling.Approve)) {
        // The later members saw this one's writes, which may never commit.
        break;
      }
      verdicts.put(
          proposal.id(),
          verdict(proposal, policy.version(), Preview.ofOneRun(member.task(), run), ruling));
    }
    return verdicts;
  }

  private Verdict examineJob(
      Proposal proposal, JobRole.Whole job, Policies.Version policy, RunLimits limits)
      throws SQLException {
    JobSamples samples =
        new JobSamples(proposal.submission(), policy.policy(), preparer, dryRuns, limits);
    UUID undone = job.undoes();
    JobSamples.Result found =
        undone == null
            ? samples.ofStatement(firstRuns)
            : samples.ofUndo(database.call(connection -> Jobs.standing(connection, undone)));
    UndoForecast.Lazy undo = forecast.lazily(found.task(), limits);
    Ruling ruling = ruling(proposal, found.task(), found.run().effect(), undo);
    if (ruling instanceof Ruling.Review review) {
      ruling = new Ruling.Review(review.terms().withReversible(undo.get()));
    }
    Preview preview =
        Preview.ofOneRun(found.task(), found.run()).remarking(found.warning(job.bounds()));
    return verdict(
        proposal, policy.version(), preview, ruling, summary -> summary.sampling(found.plan()));
  }

  private Preview narrowed(Proposal proposal, Previews previews)
      throws SQLException, InterruptedException {
    List<RowKey> earlier =
        database
            .call(connection -> Bindings.find(connection, proposal.id(), proposal.revision() - 1))
            .map(EffectBinding::leftOut)
            .orElse(List.of());
    return previews.without(
        earlier,
        database.call(connection -> ProposalLifecycle.rowsToLeaveOut(connection, proposal)));
  }

  private Ruling ruling(Proposal proposal, SandboxTask task, Effect effect, UndoForecast.Lazy undo)
      throws SQLException {
    Ruling ruling =
        undo.informing(
            reversible ->
                Approval.decide(
                    proposal,
                    task.view().agent(),
                    effect,
                    task.isDdl(),
                    task.view().catalog()::lineOf,
                    reversible));
    return ruling instanceof Ruling.Approve approve && !hasRoom(task, approve)
        ? approve.overBudget()
        : ruling;
  }

  private boolean hasRoom(SandboxTask task, Ruling.Approve approve) throws SQLException {
    Ruling.Spend spend = approve.spend();
    return spend == null
        || database.call(
            connection -> Budgets.hasRoom(connection, task.agent(), approve.rule(), spend));
  }

  private Verdict verdict(Proposal proposal, long policyVersion, Preview preview, Ruling ruling) {
    return verdict(proposal, policyVersion, preview, ruling, UnaryOperator.identity());
  }

  private Verdict verdict(
      Proposal proposal,
      long policyVersion,
      Preview preview,
      Ruling ruling,
      UnaryOperator<EffectSummary> amend) {
    SandboxTask task = preview.task();
    Measurement run = preview.run();
    EffectBinding binding = preview.binding().withText(run.boundText());
    EffectSummary summary =
        amend.apply(
            run.summary(
                binding.digest(run.observation()),
                task.view(),
                binding.leftOut().size(),
                preview.growing()));
    if (ruling instanceof Ruling.Deny deny) {
      return rejection(proposal, policyVersion, deny.problem(), summary);
    }
    Instant now = clock.instant();
    ReviewTerms terms =
        ruling instanceof Ruling.Review review ? preview.explaining(review.terms()) : null;
    if (terms != null && task.undo() != null) {
      terms = task.undo().brief(terms);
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
            now.plus(task.view().agent().expiresAfter()));
    return Verdict.of(
        verification,
        ruling instanceof Ruling.Approve approve ? approve.rule().name() : null,
        run.recorded(binding),
        terms == null ? null : binding);
  }

  private Verdict rejection(
      Proposal proposal, long policyVersion, Problem problem, @Nullable EffectSummary effect) {
    return Verdict.of(
        new Verification(
            proposal.id(),
            proposal.revision(),
            clock.instant(),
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
