package dev.countersign.verifier;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.model.binding.EffectBinder;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.binding.Observation;
import dev.countersign.sandbox.CommitGroup;
import dev.countersign.sandbox.EffectValidator;
import dev.countersign.sandbox.Measurement;
import dev.countersign.sandbox.Sandbox;
import dev.countersign.sandbox.SandboxResult;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.TaskPreparer;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Runs a job and rolls it back, as often as it takes to know what a person would be approving. */
final class DryRuns {
  /** Two runs that differ may have had someone else's write between them, so there is another. */
  private static final int MOST_COMPARISONS = 3;

  private static final Duration PAST_A_SECOND = Duration.ofMillis(1050);
  private static final Duration PAST_A_MILLISECOND = Duration.ofMillis(2);

  /** The run to show, and how an approval is bound to it. */
  record Preview(Measurement run, EffectBinding seal) {}

  private final EffectValidator inspector;

  /**
   * Successive runs alternate between two pools, so that what a trigger notes of the connection
   * differs too.
   */
  private final Database[] pools;

  DryRuns(Catalogs catalogs, Database firstRuns, Database secondRuns) {
    this.inspector = new EffectValidator(catalogs);
    this.pools = new Database[] {firstRuns, secondRuns};
  }

  Measurement once(SandboxTask task, RunLimits limits) throws SQLException {
    return run(task, pools[0], limits);
  }

  /**
   * The runs of those members that passed every check, by proposal. The others are to be run alone.
   */
  Map<UUID, Measurement> once(CommitGroup group, RunLimits limits) throws SQLException {
    Map<UUID, Measurement> passed = new HashMap<>();
    List<SandboxResult> runs;
    try {
      runs = pools[0].call(connection -> Sandbox.dryRun(connection, group, limits));
    } catch (Refusal tooSlow) {
      return passed;
    }
    for (int i = 0; i < runs.size(); i++) {
      CommitGroup.Member member = group.members().get(i);
      try {
        passed.put(member.proposal().id(), inspector.inspect(member.task(), runs.get(i)));
      } catch (Refusal alone) {
        // Alone it has the agent's own limits, and may pass.
      }
    }
    return passed;
  }

  /**
   * Throws {@code nondeterministic_effect} if the runs differ in a way that no approval could bind.
   */
  Preview again(SandboxTask task, Measurement first, RunLimits limits)
      throws SQLException, InterruptedException {
    EffectBinder binder = TaskPreparer.binder(task);
    Duration gap =
        EffectBinder.hasCoarseTime(first.observation()) ? PAST_A_SECOND : PAST_A_MILLISECOND;
    Observation earlier = first.observation();
    boolean dataMoved = false;
    for (int comparison = 1; ; comparison++) {
      Thread.sleep(gap.toMillis());
      Measurement later = run(task, pools[comparison % 2], limits);
      EffectBinding seal = binder.ofTwoRuns(earlier, later.observation());
      if (earlier.effect().changes().equals(later.effect().changes())
          || seal.digest(earlier).equals(seal.digest(later.observation()))) {
        return new Preview(later, seal);
      }
      dataMoved |= EffectBinder.dataMoved(earlier.effect().changes(), later.effect().changes());
      if (comparison == MOST_COMPARISONS) {
        if (dataMoved) {
          // A busy row. Whatever the seal cannot explain it binds exactly, so this is safe.
          return new Preview(later, seal);
        }
        throw nondeterministic(task, seal, earlier, later.observation());
      }
      earlier = later.observation();
    }
  }

  private static Refusal nondeterministic(
      SandboxTask task, EffectBinding seal, Observation first, Observation second) {
    String what =
        EffectBinder.disagreement(seal, first, second)
            .map(
                column ->
                    task.view().canSee(column)
                        ? "a different value to " + column
                        : "a different value to a column that you cannot see")
            .orElse("its changes to different rows");
    return new Refusal(
        Reason.NONDETERMINISTIC_EFFECT,
        "Each dry run gives " + what + ", so there is no one effect to approve.",
        "Choose the values and rows yourself and pass them as parameters. If a trigger makes the value,"
            + " the operator can list its column in database.unbound_columns.");
  }

  private Measurement run(SandboxTask task, Database pool, RunLimits limits) throws SQLException {
    return inspector.inspect(
        task, pool.call(connection -> Sandbox.dryRun(connection, task, limits)));
  }
}
