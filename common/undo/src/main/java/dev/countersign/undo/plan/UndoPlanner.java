package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.proposal.UndoOptions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans an undo by rehearsing it. Nothing here knows what a trigger does: the planner reverses what
 * the statements did, looks at the rows that result, and adds a round that mends what differs.
 * Whenever a rehearsal teaches it something, such as that a cell was edited since, it starts over.
 */
public final class UndoPlanner {
  private static final int MOST_ROUNDS = 6;
  private static final int MOST_STARTS = 25;

  /** A unique or an exclusion constraint. */
  private static final Set<String> COLLISIONS = Set.of("23505", "23P01");

  /** Rounds that were rehearsed, and the rehearsals of each further round that was tried. */
  private record Attempt(
      List<Round> rounds, Rehearsal.Run run, Map<List<Reversal>, Attempt> continuations) {
    Attempt(List<Round> rounds, Rehearsal.Run run) {
      this(rounds, run, new HashMap<>());
    }
  }

  private final Function<QualifiedName, Optional<UndoTable>> tables;
  private final UndoOptions options;
  private final Rehearsal rehearsal;
  private final RowHistories histories;
  private final Lessons lessons = new Lessons();
  private final Attempt nothing =
      new Attempt(
          List.of(),
          new Rehearsal.Run(new Effect(List.of(), Map.of()), List.of(), List.of(), Map.of()));

  private UndoPlanner(
      List<Original> originals,
      Function<QualifiedName, Optional<UndoTable>> tables,
      UndoOptions options,
      Rehearsal rehearsal) {
    this.tables = tables;
    this.options = options;
    this.rehearsal = rehearsal;
    histories = new RowHistories(originals, tables);
  }

  /** {@code originals} are oldest first. {@code tables} finds a table as it is now. */
  public static UndoPlan plan(
      List<Original> originals,
      Function<QualifiedName, Optional<UndoTable>> tables,
      UndoOptions options,
      Rehearsal rehearsal)
      throws SQLException {
    return new UndoPlanner(originals, tables, options, rehearsal).plan();
  }

  private UndoPlan plan() throws SQLException {
    for (int start = 1; ; start++) {
      int known = lessons.size();
      Attempt attempt = mendWhileNothingIsLearned();
      if (start == MOST_STARTS) {
        return conclude(attempt);
      }
      if (lessons.size() == known) {
        UndoPlan plan = conclude(attempt);
        if (!learnFromConflicts(plan.rehearsed())) {
          return plan;
        }
      }
    }
  }

  /** With triggers off, one more rehearsal checks the constraints that PostgreSQL did not. */
  private UndoPlan conclude(Attempt attempt) throws SQLException {
    List<Round> rounds = attempt.rounds();
    Effect effect = attempt.run().effect();
    boolean off = options.triggersOff();
    Rehearsal.Script script = new Rehearsal.Script(rounds, off, off ? effect : null);
    PlanComparison comparison = compare(rounds, attempt.run());
    if (off && comparison.conflicts().isEmpty()) {
      comparison = compare(rounds, rehearsal.run(script).orElseThrow());
    }
    return new UndoPlan(script, effect, comparison, run -> compare(rounds, run));
  }

  /** Returns whether some conflicts proved to be only stamps, or else could be skipped. */
  private boolean learnFromConflicts(PlanComparison comparison) throws SQLException {
    int known = lessons.size();
    probeForStamps(comparison);
    if (lessons.size() == known && maySkip()) {
      lessons.skipped.addAll(comparison.obstacles);
    }
    return lessons.size() > known;
  }

  /** Without triggers, nothing would take the other rows' share out of a total. */
  private boolean maySkip() {
    return options.skipsConflicts()
        && !(options.triggersOff()
            && histories.tracks().stream()
                .anyMatch(track -> !track.own.containsAll(track.cells())));
  }

  private Attempt mendWhileNothingIsLearned() throws SQLException {
    Attempt attempt = extend(nothing, FirstRound.of(histories.tracks(), lessons));
    Set<Lessons.Cell> tried = Set.of();
    while (true) {
      RowMatching run = match(attempt.rounds(), attempt.run());
      if (learn(attempt, run)) {
        return attempt;
      }
      List<Reversal> mends = Mends.of(histories.tracks(), run, lessons, options.triggersOff());
      Set<Lessons.Cell> wrong = cells(mends);
      if (mends.isEmpty()) {
        return attempt;
      }
      // A mend may disturb other cells, so only a round that put nothing right is given up.
      if (!tried.isEmpty() && wrong.containsAll(tried)) {
        lessons.hopeless.addAll(tried);
        return attempt;
      }
      if (attempt.rounds().size() == MOST_ROUNDS) {
        lessons.hopeless.addAll(wrong);
        return attempt;
      }
      tried = wrong;
      attempt = extend(attempt, mends);
    }
  }

  /** A whole row counts as the cells that identify it. */
  private static Set<Lessons.Cell> cells(List<Reversal> mends) {
    Set<Lessons.Cell> cells = new HashSet<>();
    for (Reversal mend : mends) {
      boolean whole = mend.from() == null || mend.to() == null;
      cells.addAll(Lessons.cells(mend.track(), whole ? mend.track().identity : mend.columns()));
    }
    return cells;
  }

  /** Returns whether the rehearsal showed anything that changes the rounds so far. */
  private boolean learn(Attempt attempt, RowMatching run) {
    int known = lessons.size();
    new PlanComparison(histories, run, Map.of(), lessons, options)
        .edited.stream().filter(cell -> cell.track().first != null).forEach(lessons.edited::add);
    for (Track track : histories.tracks()) {
      if (track.writer == Track.Writer.STAND_IN && run.appended().contains(track.table.name())) {
        lessons.histories.add(track.table.name());
      }
      Rehearsal.Failure failure = attempt.rounds().size() == 1 ? run.failure(track) : null;
      if (failure != null && !failure.sqlstate().startsWith("23")) {
        lessons.postponed.addAll(
            Lessons.cells(track, track.cells().stream().filter(track::isFilled).toList()));
      }
    }
    return lessons.size() > known;
  }

  /** Rehearses one more round: all at once, else row by row, else with colliding rows parked. */
  private Attempt extend(Attempt earlier, List<Reversal> reversals) throws SQLException {
    Attempt attempt = earlier.continuations().get(reversals);
    if (attempt == null) {
      Round round = new Round(reversals);
      attempt = round.statements().isEmpty() ? after(earlier, round) : rehearse(earlier, round);
      if (attempt == null) {
        attempt = rowByRow(earlier, round);
      }
      earlier.continuations().put(reversals, attempt);
    }
    return attempt;
  }

  private Attempt rowByRow(Attempt earlier, Round round) throws SQLException {
    Attempt plain = Objects.requireNonNull(rehearse(earlier, round.rowByRow(List.of())));
    Set<Track> colliding =
        plain.run().failures().stream()
            .filter(failure -> COLLISIONS.contains(failure.sqlstate()))
            .flatMap(failure -> failure.statement().stream())
            .flatMap(write -> write.tracks().stream())
            .collect(Collectors.toSet());
    List<Reversal> parking = new ArrayList<>();
    for (Reversal reversal : round.reversals()) {
      UndoTable table = reversal.table();
      List<String> columns =
          reversal.columns().stream()
              .filter(column -> table.isIndexed(column) && !reversal.match().contains(column))
              .toList();
      if (reversal.kind() == TableWrite.Kind.UPDATE
          && colliding.contains(reversal.track())
          && !columns.isEmpty()) {
        parking.add(
            Reversal.inPlace(TableWrite.Kind.PARK, reversal.track(), reversal.row(), columns));
      }
    }
    Attempt parked = parking.isEmpty() ? null : rehearse(earlier, round.rowByRow(parking));
    return parked != null && parked.run().failures().size() < plain.run().failures().size()
        ? parked
        : plain;
  }

  private @Nullable Attempt rehearse(Attempt earlier, Round round) throws SQLException {
    List<Round> rounds = after(earlier, round).rounds();
    return rehearsal
        .run(new Rehearsal.Script(rounds, options.triggersOff(), null))
        .map(run -> new Attempt(rounds, run))
        .orElse(null);
  }

  /** The attempt with one more round, which has changed nothing. */
  private static Attempt after(Attempt earlier, Round round) {
    return new Attempt(
        Stream.concat(earlier.rounds().stream(), Stream.of(round)).toList(), earlier.run());
  }

  /**
   * An inserted row that looks edited may differ only in stamps. To find out, it is given its
   * committed values again, with triggers on: a stamp then takes yet another value.
   */
  private void probeForStamps(PlanComparison comparison) throws SQLException {
    List<Reversal> probes = new ArrayList<>();
    for (Lessons.Cell cell : comparison.edited) {
      Track track = cell.track();
      if (track.first == null && lessons.probed.add(track)) {
        List<String> columns =
            track.table.stored(
                column ->
                    !track.identity.contains(column.name())
                        && track.table.canUpdate(column.name())
                        && Cells.isKnown(track.row(), column.name()));
        probes.add(Reversal.inPlace(TableWrite.Kind.UPDATE, track, track.row(), columns));
      }
    }
    if (probes.isEmpty()) {
      return;
    }
    List<Round> rounds = List.of(new Round(probes));
    Rehearsal.Run run =
        rehearsal.run(new Rehearsal.Script(rounds, false, null)).orElse(nothing.run());
    RowMatching probed = match(rounds, run);
    for (Reversal probe : probes) {
      RowMatching.Seen seen = probed.seen(probe.track());
      if (seen != null && seen.operation() == Operation.UPDATE) {
        List<String> renewed = probe.table().differing(seen.start(), seen.end());
        renewed.retainAll(probe.table().differing(probe.row(), seen.end()));
        lessons.stamps.addAll(Lessons.cells(probe.track(), renewed));
      }
    }
  }

  private RowMatching match(List<Round> rounds, Rehearsal.Run run) {
    return new RowMatching(histories, tables, lessons.skipped, rounds, run);
  }

  private PlanComparison compare(List<Round> rounds, Rehearsal.Run run) {
    return new PlanComparison(histories, match(rounds, run), run.violations(), lessons, options);
  }
}
