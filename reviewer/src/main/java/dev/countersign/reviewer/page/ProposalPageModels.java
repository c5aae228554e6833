package dev.countersign.reviewer.page;

import dev.countersign.api.job.JobAnswers;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Headline;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.ProposalOrigin;
import dev.countersign.reviewer.diff.Diffs;
import dev.countersign.reviewer.diff.Drift;
import dev.countersign.reviewer.masking.MaskedEffect;
import dev.countersign.reviewer.masking.MaskedEffects;
import dev.countersign.store.Database;
import dev.countersign.store.records.UndoLineage;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Gathers what the page shows of a proposal. */
public final class ProposalPageModels {
  private final Database database;
  private final MaskedEffects maskedEffects;
  private final Diffs diffs;
  private final JobAnswers jobs;

  public ProposalPageModels(
      Database database, MaskedEffects maskedEffects, Diffs diffs, JobAnswers jobs) {
    this.jobs = jobs;
    this.database = database;
    this.maskedEffects = maskedEffects;
    this.diffs = diffs;
  }

  public ProposalPageModel of(Visit visit, Proposal proposal) throws SQLException {
    Reviewer reviewer = visit.reviewer();
    MaskedEffect maskedEffect = maskedEffects.latest(reviewer, proposal);
    boolean agentFrozen =
        visit.frame().isFrozen(proposal.agent().name())
            && ProposalOrigin.of(proposal).fallsWithAgent();
    return new ProposalPageModel(
        visit.frame(),
        reviewer,
        maskedEffect.mask(proposal),
        Headline.of(proposal, false),
        diffs.of(proposal, maskedEffect).orElse(null),
        drift(reviewer, proposal, maskedEffect),
        maskedEffect.hidesAnything(),
        maskedEffect.lostAnnotations(),
        visit.frame().isStopped() || agentFrozen,
        database
            .call(connection -> UndoLineage.undoneBy(connection, List.of(proposal.id())))
            .get(proposal.id()),
        database.call(connection -> LaterEdits.of(connection, reviewer, proposal)),
        proposal.submission().isJob() ? jobs.view(reviewer, proposal) : null);
  }

  private @Nullable Drift drift(Reviewer reviewer, Proposal proposal, MaskedEffect present)
      throws SQLException {
    OptionalInt approved =
        proposal.decisions().stream()
            .filter(
                each ->
                    each.decision() == Decision.Choice.APPROVE
                        && each.revision() < proposal.revision())
            .mapToInt(Decision::revision)
            .max();
    if (approved.isEmpty() || proposal.effect().isEmpty()) {
      return null;
    }
    MaskedEffect earlier = maskedEffects.revision(reviewer, proposal, approved.getAsInt());
    return earlier.changes().isEmpty()
        ? null
        : Drift.between(approved.getAsInt(), earlier, present);
  }
}
