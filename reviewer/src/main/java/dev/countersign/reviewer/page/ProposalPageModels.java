package dev.countersign.reviewer.page;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.guard.Catalog;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Headline;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.LivePolicy;
import dev.countersign.reviewer.diff.Columns;
import dev.countersign.reviewer.diff.Diff;
import dev.countersign.reviewer.diff.Drift;
import dev.countersign.reviewer.masking.MaskedEffect;
import dev.countersign.reviewer.masking.MaskedEffects;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.UndoLineage;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Gathers what the page shows of a proposal. */
public final class ProposalPageModels {
  private final Database database;
  private final LivePolicy livePolicy;
  private final Catalogs catalogs;
  private final MaskedEffects maskedEffects;

  /** Arranging a large effect takes a second or two, so it is kept for as long as its rows are. */
  private final Cache<MaskedEffect, Diff> diffs =
      Caffeine.newBuilder().weakKeys().softValues().build();

  public ProposalPageModels(
      Database database, LivePolicy livePolicy, Catalogs catalogs, MaskedEffects maskedEffects) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
    this.maskedEffects = maskedEffects;
  }

  public ProposalPageModel of(Visit visit, Proposal proposal) throws SQLException {
    Reviewer reviewer = visit.reviewer();
    MaskedEffect maskedEffect = maskedEffects.latest(reviewer, proposal);
    Control control = database.call(Control::read);
    boolean agentFrozen =
        control.frozenAgents().contains(proposal.agent().name())
            && proposal.submission().requestedBy() == null;
    return new ProposalPageModel(
        visit.frame(),
        reviewer,
        maskedEffect.mask(proposal),
        Headline.of(proposal, false),
        diff(proposal, maskedEffect),
        drift(reviewer, proposal, maskedEffect),
        maskedEffect.hidesAnything(),
        maskedEffect.lostAnnotations(),
        control.frozen() || control.diverged() || agentFrozen,
        database
            .call(connection -> UndoLineage.undoneBy(connection, List.of(proposal.id())))
            .get(proposal.id()));
  }

  private @Nullable Diff diff(Proposal proposal, MaskedEffect maskedEffect) throws SQLException {
    EffectSummary effect = proposal.effect().orElse(null);
    if (effect == null || maskedEffect.changes().isEmpty()) {
      return null;
    }
    Catalog catalog = catalogs.current(livePolicy.current().policy());
    Headline headline = Headline.of(effect, proposal.submission().statements());
    return diffs.get(
        maskedEffect,
        any ->
            Diff.of(maskedEffect.changes(), effect, headline, table -> Columns.of(catalog, table)));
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
