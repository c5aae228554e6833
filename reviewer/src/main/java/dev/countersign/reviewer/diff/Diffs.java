package dev.countersign.reviewer.diff;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.proposal.Headline;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.LivePolicy;
import dev.countersign.reviewer.masking.MaskedEffect;
import dev.countersign.sandbox.catalog.Catalogs;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Function;

/** Arranges masked effects for reading, for the pages and the API alike. */
public final class Diffs {
  private final LivePolicy livePolicy;
  private final Catalogs catalogs;

  /** Arranging a large effect takes a second or two, so it is kept for as long as its rows are. */
  private final Cache<MaskedEffect, Diff> arranged =
      Caffeine.newBuilder().weakKeys().softValues().build();

  public Diffs(LivePolicy livePolicy, Catalogs catalogs) {
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
  }

  /** Empty while the proposal has no effect, and once its preview has been cleared away. */
  public Optional<Diff> of(Proposal proposal, MaskedEffect rows) throws SQLException {
    EffectSummary effect = proposal.effect().orElse(null);
    if (effect == null || rows.changes().isEmpty()) {
      return Optional.empty();
    }
    Function<QualifiedName, ColumnRoles> roles = columnRoles();
    Headline headline = Headline.of(effect, proposal.submission().statements());
    return Optional.of(arranged.get(rows, any -> Diff.of(rows.changes(), effect, headline, roles)));
  }

  public Function<QualifiedName, ColumnRoles> columnRoles() throws SQLException {
    return catalogs.current(livePolicy.current().policy())::columnRoles;
  }
}
