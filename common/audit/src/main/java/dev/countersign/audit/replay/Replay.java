package dev.countersign.audit.replay;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.Link;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.replay.ReplayTarget.Standing;
import dev.countersign.model.Failure;
import dev.countersign.store.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies a log's committed changes to another database, in the log's order. */
public final class Replay implements AuditLog.Reader {
  /**
   * What to apply.
   *
   * @param untilSeq the last outcome to apply, like {@code until}
   * @param skip ids, or unique prefixes of them
   */
  public record Options(
      @Nullable Instant since,
      @Nullable Instant until,
      @Nullable Long untilSeq,
      List<String> skip,
      boolean dryRun) {
    public static final Options ALL = new Options(null, null, null, List.of(), false);
  }

  /** The commit at which the target has diverged. */
  public record Stop(String proposalId, long seq, String reason) {}

  /**
   * What was done.
   *
   * @param present commits that the target already had
   * @param reconciled commits that the target lost, and that {@code audit reconcile} closed there
   * @param erased changes that the target lacks, and whose records were erased or have expired
   * @param firstErased some of them
   * @param position the last event that the target has taken in
   * @param withheldFrom the first of the withheld records with which an export of a range ends
   */
  public record Result(
      boolean dryRun,
      long applied,
      long rows,
      long present,
      long skipped,
      long reconciled,
      long erased,
      List<ErasedRow> firstErased,
      int sequences,
      long position,
      @Nullable Long withheldFrom,
      @Nullable Stop stopped) {}

  private static final int LISTED = 1000;

  private final List<ErasedRow> firstErased = new ArrayList<>();
  private final Options options;
  private final Set<String> skip;
  private final ReplayTarget target;
  private final Link resumed;
  private final CommitAssembler commits;

  /** The end of the events that the target is known to need nothing more of. */
  private Link position;

  /**
   * Whether the last commits were skipped only because of --since, so the position must not move.
   */
  private boolean onTrust;

  private long applied;
  private long rows;
  private long present;
  private long skipped;
  private long reconciled;
  private long erased;
  private @Nullable Event previous;
  private boolean begun;
  private @Nullable Long withheldFrom;
  private boolean done;
  private @Nullable Stop stopped;

  private Replay(Options options, Set<String> skip, ReplayTarget target) throws SQLException {
    this.options = options;
    this.skip = skip;
    this.target = target;
    resumed = target.position();
    position = resumed;
    commits = new CommitAssembler(resumed.seq(), this::expired);
  }

  /** Takes over the connection's session. Whatever stops it, it is safe to run again. */
  public static Result run(
      AuditLog log, TrustedKeys keys, Consumer<Flaw> flaws, Connection into, Options options)
      throws SQLException {
    ReplayTarget target = new ReplayTarget(into, options.dryRun(), options.since() == null);
    Replay replay = new Replay(options, resolve(options.skip(), log, keys), target);
    int sequences;
    try {
      AuditLog.Extent extent = log.read(keys, replay, flaws);
      if (extent.open() && !replay.done) {
        throw Failure.refused(
            "Replayed up to seq %d, but no trusted key signed what follows. Run `countersign audit verify`."
                .formatted(extent.lastSeq()));
      }
      replay.end();
    } finally {
      sequences = into.isClosed() ? 0 : target.finish();
    }
    return new Result(
        options.dryRun(),
        replay.applied,
        replay.rows,
        replay.present,
        replay.skipped,
        replay.reconciled,
        replay.erased,
        replay.firstErased,
        sequences,
        replay.position.seq(),
        replay.withheldFrom,
        replay.stopped);
  }

  /** Reads the log once beforehand, since a mistyped id would let the bad proposal through. */
  private static Set<String> resolve(List<String> prefixes, AuditLog log, TrustedKeys keys) {
    Map<String, Set<String>> found = new HashMap<>();
    prefixes.forEach(prefix -> found.put(prefix.toLowerCase(Locale.ROOT), new TreeSet<>()));
    if (!found.isEmpty()) {
      log.read(
          keys,
          event ->
              found.forEach(
                  (prefix, ids) -> {
                    String id = event.proposalId();
                    if (id != null && ids.size() < 2 && id.startsWith(prefix)) {
                      ids.add(id);
                    }
                  }),
          flaw -> {});
    }
    Set<String> ids = new HashSet<>();
    found.forEach(
        (prefix, matches) -> {
          if (matches.size() != 1) {
            throw Failure.usage(
                "--skip %s names %s proposal of the log, so nothing was applied. Check the id."
                    .formatted(prefix, matches.isEmpty() ? "no" : "more than one"));
          }
          ids.addAll(matches);
        });
    return ids;
  }

  @Override
  public boolean isDone() {
    return done;
  }

  @Override
  public void event(Event event) {
    if (done) {
      return;
    }
    if (previous == null) {
      checkStart(event);
    }
    checkContinuity(event);
    if (withheldFrom != null) {
      checkOnlyTheEndIsWithheld(event, withheldFrom);
    } else if (isPastUntil(event.seq()) && !commits.isOpen()) {
      done = true;
    } else if (event.isWithheld()) {
      withhold(event);
    } else {
      read(event);
    }
    previous = event;
  }

  private void read(Event event) {
    begun = true;
    Optional<LoggedCommit> commit = commits.add(event);
    try {
      if (commit.isPresent()) {
        take(commit.get());
      }
      if (!done && !onTrust && !commits.isOpen() && event.seq() > position.seq()) {
        position = event.link();
      }
    } catch (SQLException e) {
      throw new Failure(
          Database.isOutage(e) ? Failure.Kind.UNREACHABLE : Failure.Kind.REFUSED,
          "The target failed at seq %d: %s. Mend that and run this again; it resumes."
              .formatted(event.seq(), e.getMessage()),
          e);
    }
  }

  /** Notes the events after the last commit too, so that the next range follows without a gap. */
  private void end() throws SQLException {
    if (!done) {
      commits.end();
    }
    if (position.seq() > resumed.seq()) {
      target.moveTo(position);
    }
  }

  private void checkStart(Event first) {
    onTrust = first.seq() > resumed.seq() + 1;
    if (onTrust && options.since() == null) {
      throw Failure.refused(
          ("Nothing was applied: the export starts at seq %d, and the target has not taken in seq %d to %d."
                  + " Replay those first. If the target is a backup that has them, give its moment as --since.")
              .formatted(first.seq(), resumed.seq() + 1, first.seq() - 1));
    }
  }

  private void checkContinuity(Event event) {
    if ((event.seq() == resumed.seq() && !event.hash().equals(resumed.hash()))
        || (event.seq() == resumed.seq() + 1 && !event.prev().equals(resumed.hash()))) {
      throw Failure.refused(
          "The target was replayed up to seq %d of another log. Replay into a fresh copy."
              .formatted(resumed.seq()));
    }
  }

  private void withhold(Event event) {
    if (event.seq() > resumed.seq()) {
      if (!begun || commits.isOpen()) {
        throw withheld(event.seq());
      }
      withheldFrom = event.seq();
    }
    commits.end();
  }

  /** An export of a range ends with withheld records, which run on to the next signature. */
  private void checkOnlyTheEndIsWithheld(Event event, long from) {
    if (event.record() != null || (previous != null && previous.signature() != null)) {
      throw withheld(from);
    }
  }

  private static Failure withheld(long seq) {
    return Failure.refused(
        ("Replay stopped at seq %d, whose record is withheld. Go on from the topic, or from a whole"
                + " export made without --redact. If this is the topic, run `countersign audit verify`.")
            .formatted(seq));
  }

  private void take(LoggedCommit commit) throws SQLException {
    if (isPastUntil(commit.seq())
        || (options.until() != null && commit.at().isAfter(options.until()))) {
      done = true;
      return;
    }
    Standing standing =
        commit.last().seq() <= resumed.seq() ? Standing.PRESENT : target.standing(commit);
    if (standing == Standing.PRESENT) {
      present++;
    } else if (standing == Standing.RECONCILED) {
      reconciled++;
    } else if (isBeforeTheBackup(commit)) {
      onTrust = true;
      present++;
    } else if (skip.contains(commit.id())) {
      target.moveTo(commit.last());
      onTrust = false;
      skipped++;
    } else {
      try {
        target.apply(commit);
      } catch (ReplayConflict conflict) {
        stopped = new Stop(commit.id(), commit.seq(), String.valueOf(conflict.getMessage()));
        done = true;
        return;
      }
      onTrust = false;
      applied++;
      rows += commit.changes().size();
      commit.erased().forEach(this::leaveOut);
    }
    target.noteSequences(commit);
  }

  private void expired(Event row) {
    if (row.seq() > resumed.seq() && !target.hasPruned(row.seq())) {
      leaveOut(ErasedRow.of(row));
    }
  }

  private void leaveOut(ErasedRow row) {
    if (erased++ < LISTED) {
      firstErased.add(row);
    }
  }

  private boolean isPastUntil(long seq) {
    return options.untilSeq() != null && seq > options.untilSeq();
  }

  private boolean isBeforeTheBackup(LoggedCommit commit) {
    return options.since() != null && commit.at().isBefore(options.since());
  }
}
