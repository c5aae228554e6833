package dev.countersign.reviewer.page;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.database.records.Control;
import dev.countersign.database.undo.Lineage;
import dev.countersign.guard.Catalog;
import dev.countersign.reviewer.diff.Columns;
import dev.countersign.reviewer.diff.Diff;
import dev.countersign.reviewer.diff.Drift;
import dev.countersign.reviewer.masking.Exhibit;
import dev.countersign.reviewer.masking.Exhibits;
import dev.countersign.rules.effect.EffectSummary;
import dev.countersign.rules.effect.Headline;
import dev.countersign.rules.identity.Reviewer;
import dev.countersign.rules.proposal.Decision;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.runtime.ServiceContext;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Gathers what the page shows of a proposal. */
public final class Dossiers {
  private final ServiceContext context;
  private final Exhibits exhibits;

  /** Arranging a large effect takes a second or two, so it is kept for as long as its rows are. */
  private final Cache<Exhibit, Diff> diffs = Caffeine.newBuilder().weakKeys().softValues().build();

  public Dossiers(ServiceContext context, Exhibits exhibits) {
    this.context = context;
    this.exhibits = exhibits;
  }

  public Dossier of(Visit visit, Proposal proposal) throws SQLException {
    Reviewer reviewer = visit.reviewer();
    Exhibit exhibit = exhibits.latest(reviewer, proposal);
    Control control = context.database().call(Control::read);
    boolean agentFrozen =
        control.frozenAgents().contains(proposal.agent().name())
            && proposal.submission().requestedBy() == null;
    return new Dossier(
        visit.frame(),
        reviewer,
        exhibit.mask(proposal),
        Headline.of(proposal, false),
        diff(proposal, exhibit),
        drift(reviewer, proposal, exhibit),
        exhibit.hidesAnything(),
        exhibit.lostAnnotations(),
        control.frozen() || control.diverged() || agentFrozen,
        context
            .database()
            .call(connection -> Lineage.undoneBy(connection, List.of(proposal.id())))
            .get(proposal.id()));
  }

  private @Nullable Diff diff(Proposal proposal, Exhibit exhibit) throws SQLException {
    EffectSummary effect = proposal.effect().orElse(null);
    if (effect == null || exhibit.changes().isEmpty()) {
      return null;
    }
    Catalog catalog = context.catalogs().current(context.policy().policy());
    Headline headline = Headline.of(effect, proposal.submission().statements());
    return diffs.get(
        exhibit,
        any -> Diff.of(exhibit.changes(), effect, headline, table -> Columns.of(catalog, table)));
  }

  private @Nullable Drift drift(Reviewer reviewer, Proposal proposal, Exhibit present)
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
    Exhibit earlier = exhibits.revision(reviewer, proposal, approved.getAsInt());
    return earlier.changes().isEmpty()
        ? null
        : Drift.between(approved.getAsInt(), earlier, present);
  }
}
