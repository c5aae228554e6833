package dev.countersign.reviewer.masking;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.database.Jdbc;
import dev.countersign.database.records.Changes;
import dev.countersign.database.review.Annotation;
import dev.countersign.database.review.Annotations;
import dev.countersign.guard.Catalog;
import dev.countersign.rules.effect.Change;
import dev.countersign.rules.identity.Reviewer;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.runtime.ServiceContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads changes for reviewers, masked as each must see them. Every route goes through it. */
public final class Exhibits {
  private static final int ROWS_PER_READ = 5000;

  /** The present rows, as committed or as last previewed. */
  private static final int LATEST = 0;

  /** Masks are compared by identity: a new annotation or schema makes a new one. */
  private record Key(
      UUID id, int revision, int verifications, boolean committed, @Nullable Masks masks) {}

  private final ServiceContext context;
  private final Cache<Key, Exhibit> recent =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 4)
          .weigher((Key key, Exhibit exhibit) -> exhibit.weight())
          .softValues()
          .expireAfterAccess(Duration.ofMinutes(5))
          .scheduler(com.github.benmanes.caffeine.cache.Scheduler.systemScheduler())
          .build();
  private volatile @Nullable Masks masks;

  public Exhibits(ServiceContext context) {
    this.context = context;
  }

  /** All the rows: as committed, else as last previewed. */
  public Exhibit latest(Reviewer reviewer, Proposal proposal) throws SQLException {
    return read(proposal, LATEST, masksFor(reviewer));
  }

  public Exhibit revision(Reviewer reviewer, Proposal proposal, int revision) throws SQLException {
    return read(proposal, revision, masksFor(reviewer));
  }

  /** Finding copies takes the whole effect, so only without masks is one page read alone. */
  public List<Change> page(Reviewer reviewer, Proposal proposal, int from, int limit)
      throws SQLException {
    Masks needed = masksFor(reviewer);
    if (needed == null) {
      return context.database().call(connection -> Changes.page(connection, proposal, from, limit));
    }
    return read(proposal, LATEST, needed).changes().stream().skip(from).limit(limit).toList();
  }

  public Proposal mask(Reviewer reviewer, Proposal proposal) throws SQLException {
    Masks needed = masksFor(reviewer);
    return needed == null ? proposal : read(proposal, LATEST, needed).mask(proposal);
  }

  /** Null if this reviewer may see everything there is. */
  public @Nullable Masks masksFor(Reviewer reviewer) throws SQLException {
    if (reviewer.seePii()) {
      return null;
    }
    List<Annotation> annotations = context.database().call(Annotations::load);
    if (annotations.stream().noneMatch(Annotation::marksPersonalData)) {
      return null;
    }
    Catalog catalog = context.catalogs().current(context.policy().policy());
    Masks current = masks;
    if (current == null || !current.isFor(annotations, catalog)) {
      current = new Masks(annotations, catalog);
      masks = current;
    }
    return current;
  }

  private Exhibit read(Proposal proposal, int revision, @Nullable Masks needed)
      throws SQLException {
    Key key =
        new Key(
            proposal.id(),
            revision,
            proposal.verifications().size(),
            proposal.state() == State.COMMITTED,
            needed);
    Exhibit exhibit = recent.getIfPresent(key);
    if (exhibit == null) {
      exhibit =
          new Exhibit(
              context.database().transaction(connection -> all(connection, proposal, revision)),
              needed);
      recent.put(key, exhibit);
    }
    return exhibit;
  }

  /** A commit deletes the preview. One snapshot has all of that or none, and then the record. */
  private static List<Change> all(Connection transaction, Proposal proposal, int revision)
      throws SQLException {
    Jdbc.script(transaction, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    List<Change> changes = new ArrayList<>();
    List<Change> part;
    do {
      part =
          revision == LATEST
              ? Changes.page(transaction, proposal, changes.size(), ROWS_PER_READ)
              : Changes.preview(
                  transaction, proposal.id(), revision, changes.size(), ROWS_PER_READ);
      changes.addAll(part);
    } while (part.size() == ROWS_PER_READ);
    if (changes.isEmpty() && revision == LATEST) {
      return Changes.committed(transaction, proposal.id(), 0, Integer.MAX_VALUE);
    }
    return changes;
  }
}
