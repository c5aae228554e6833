package dev.countersign.verifier;

import dev.countersign.guard.analysis.KeyFilter;
import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.model.binding.Draws;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.binding.RunDifferences;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.RowKey;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.Statement;
import dev.countersign.sandbox.Contention;
import dev.countersign.sandbox.Measurement;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.StatementEdits;
import dev.countersign.sandbox.TaskPreparer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one revision of a proposal as often as it takes to know what a person would be approving.
 */
final class Previews {
  /** Two runs that differ may have had someone else's write between them, so there is another. */
  private static final int MOST_COMPARISONS = 3;

  private static final Duration PAST_A_SECOND = Duration.ofMillis(1050);
  private static final Duration PAST_A_MILLISECOND = Duration.ofMillis(2);
  private static final String GROWING =
      "The statements match more rows as time passes. Approve these rows only, or the next preview will differ again.";

  private final Proposal proposal;
  private final SandboxTask plain;
  private final RunLimits limits;
  private final TaskPreparer preparer;
  private final DryRuns dryRuns;

  /** {@code plain} is the proposal's task, with nothing added to its statements. */
  Previews(
      Proposal proposal,
      SandboxTask plain,
      TaskPreparer preparer,
      DryRuns dryRuns,
      RunLimits limits) {
    this.proposal = proposal;
    this.plain = plain;
    this.limits = limits;
    this.preparer = preparer;
    this.dryRuns = dryRuns;
  }

  /**
   * The preview without the rows of {@code earlier} requests and of this one. If this one cannot be
   * met, the preview is as it was before, and says why.
   */
  Preview without(List<RowKey> earlier, List<RowKey> requested)
      throws SQLException, InterruptedException {
    if (requested.isEmpty()) {
      return compare(null, earlier);
    }
    String why;
    try {
      Preview preview = compare(null, Stream.concat(earlier.stream(), requested.stream()).toList());
      Set<RowKey> changed = RowKey.all(preview.run().effect().changes());
      if (requested.stream().noneMatch(changed::contains)) {
        return preview;
      }
      why =
          "One of them changes all the same: a cascade, a trigger or a function writes it,"
              + " or the statement cannot read its table's primary key.";
    } catch (Refusal refusal) {
      if (Contention.caused(refusal.problem())) {
        throw refusal;
      }
      // PostgreSQL's message can quote a value that this reviewer may not see.
      why = "Without them the proposal is refused as " + refusal.problem().reason() + ".";
    }
    return compare(null, earlier).remarking("The rows could not be left out. " + why);
  }

  /** The preview, given a first run of the plain task. */
  Preview after(Measurement first) throws SQLException, InterruptedException {
    return compare(first, List.of());
  }

  /**
   * Throws {@code nondeterministic_effect} if the runs differ in a way that no approval could bind.
   */
  private Preview compare(@Nullable Measurement first, List<RowKey> leftOut)
      throws SQLException, InterruptedException {
    List<Statement> statements = proposal.submission().statements();
    StatementEdits edits = new StatementEdits(Draws.NONE, KeyFilter.except(leftOut));
    SandboxTask task = preparer.edit(plain, statements, edits);
    Measurement earlier =
        first != null && task.equals(plain) ? first : dryRuns.run(task, 0, limits);
    Duration gap =
        RunDifferences.hasCoarseTime(earlier.observation()) ? PAST_A_SECOND : PAST_A_MILLISECOND;
    boolean dataMoved = false;
    boolean growing = false;
    for (int comparison = 1; ; comparison++) {
      Thread.sleep(gap.toMillis());
      Measurement later = dryRuns.run(task.handing(earlier.draws()), comparison, limits);
      List<Change> before = earlier.effect().changes();
      List<Change> after = later.effect().changes();
      EffectBinding binding =
          TaskPreparer.binder(task).ofTwoRuns(earlier.observation(), later.observation());
      dataMoved |= RunDifferences.dataMoved(before, after);
      // On a busy row the runs may never agree. Whatever is unexplained is bound exactly, which is
      // safe.
      if (before.equals(after)
          || binding.digest(earlier.observation()).equals(binding.digest(later.observation()))
          || (dataMoved && comparison == MOST_COMPARISONS)) {
        Draws draws = task.edits().draws() == null ? null : later.draws();
        return new Preview(
            task.handing(later.draws()),
            later,
            binding.withInputs(draws, leftOut),
            growing,
            growing ? GROWING : "");
      }
      if (comparison == MOST_COMPARISONS) {
        throw Nondeterminism.refusal(
            proposal, task, binding, earlier.observation(), later.observation());
      }
      if (hasGrown(before, after)) {
        // No two runs would agree on such a set, so the next is held to the rows of this one.
        growing = true;
        task =
            preparer.edit(
                plain,
                statements,
                edits.and(KeyFilter.only(plain.authorship().targets(), later.recorded(binding))));
      }
      earlier = later;
    }
  }

  private static boolean hasGrown(List<Change> before, List<Change> after) {
    Set<RowKey> earlier = RowKey.all(before);
    Set<RowKey> later = RowKey.all(after);
    return later.size() > earlier.size() && later.containsAll(earlier);
  }
}
