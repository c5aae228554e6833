package dev.countersign.reviewer.masking;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.model.Annotation;
import dev.countersign.model.effect.Change;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.MemoryBudget;
import dev.countersign.platform.work.WorkMemory;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.records.Changes;
import dev.countersign.store.records.ErasedChanges;
import dev.countersign.store.review.Annotations;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads changes for reviewers, masked as each must see them. Every route goes through it. */
public final class MaskedEffects {

  /** Masks are compared by identity: a new annotation or schema makes a new one. */
  private record Key(
      UUID id,
      @Nullable Integer revision,
      int verifications,
      boolean committed,
      long erasures,
      @Nullable Masks masks) {}

  private final Database database;
  private final LivePolicy livePolicy;
  private final Catalogs catalogs;
  private final WorkMemory memory;
  private final Cache<Key, MaskedEffect> recent =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 4)
          .weigher((Key key, MaskedEffect maskedEffect) -> maskedEffect.weight())
          .softValues()
          .expireAfterAccess(Duration.ofMinutes(5))
          .scheduler(com.github.benmanes.caffeine.cache.Scheduler.systemScheduler())
          .build();
  private volatile @Nullable Masks masks;

  public MaskedEffects(
      Database database, LivePolicy livePolicy, Catalogs catalogs, WorkMemory memory) {
    this.memory = memory;
    this.database = database;
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
  }

  /** All the rows: as committed, else as last previewed. */
  public MaskedEffect latest(Reviewer reviewer, Proposal proposal) throws SQLException {
    return read(proposal, null, masksFor(reviewer));
  }

  public MaskedEffect revision(Reviewer reviewer, Proposal proposal, int revision)
      throws SQLException {
    return read(proposal, revision, masksFor(reviewer));
  }

  /** With masks, the whole effect is read, since any row may hold a copy of another's value. */
  public List<Change> page(Reviewer reviewer, Proposal proposal, int from, int limit)
      throws SQLException {
    Masks needed = masksFor(reviewer);
    if (needed == null) {
      MemoryBudget.Reservation room = roomFor(proposal, from, limit);
      try (room) {
        return database.call(connection -> Changes.page(connection, proposal, from, limit));
      }
    }
    return read(proposal, null, needed).changes().stream().skip(from).limit(limit).toList();
  }

  public Proposal mask(Reviewer reviewer, Proposal proposal) throws SQLException {
    Masks needed = masksFor(reviewer);
    return needed == null ? proposal : read(proposal, null, needed).mask(proposal);
  }

  /** Null if this reviewer may see everything there is. */
  public @Nullable Masks masksFor(Reviewer reviewer) throws SQLException {
    if (reviewer.seePii()) {
      return null;
    }
    List<Annotation> annotations = database.call(Annotations::load);
    if (annotations.stream().noneMatch(Annotation::marksPersonalData)) {
      return null;
    }
    Catalog catalog = catalogs.current(livePolicy.current().policy());
    Masks current = masks;
    if (current == null || !current.isFor(annotations, catalog)) {
      current = new Masks(annotations, catalog);
      masks = current;
    }
    return current;
  }

  /** Without a revision, the rows as committed, else as last previewed. */
  private MaskedEffect read(Proposal proposal, @Nullable Integer revision, @Nullable Masks needed)
      throws SQLException {
    Key key =
        new Key(
            proposal.id(),
            revision,
            proposal.verifications().size(),
            proposal.state() == State.COMMITTED,
            database.call(ErasedChanges::erasures),
            needed);
    MaskedEffect known = recent.getIfPresent(key);
    if (known != null) {
      return known;
    }
    MemoryBudget.Reservation room = roomFor(proposal, 0, Integer.MAX_VALUE);
    try (room) {
      // Another reader may have loaded it while this one waited for room.
      MaskedEffect effect = recent.getIfPresent(key);
      if (effect == null) {
        effect =
            new MaskedEffect(
                database.transaction(connection -> Changes.all(connection, proposal, revision)),
                needed);
        recent.put(key, effect);
      }
      return effect;
    }
  }

  private MemoryBudget.Reservation roomFor(Proposal proposal, int from, int limit)
      throws SQLException {
    return memory.toRead(
        database.call(connection -> Changes.bytes(connection, proposal.id(), from, limit)));
  }
}
