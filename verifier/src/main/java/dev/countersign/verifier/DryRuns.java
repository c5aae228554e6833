package dev.countersign.verifier;

import dev.countersign.database.Database;
import dev.countersign.database.catalog.Catalogs;
import dev.countersign.database.sandbox.Contention;
import dev.countersign.database.sandbox.Findings;
import dev.countersign.database.sandbox.Group;
import dev.countersign.database.sandbox.Inspector;
import dev.countersign.database.sandbox.Job;
import dev.countersign.database.sandbox.Measurement;
import dev.countersign.database.sandbox.Preparer;
import dev.countersign.database.sandbox.Sandbox;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.seal.Observation;
import dev.countersign.rules.seal.Seal;
import dev.countersign.rules.seal.Sealer;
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
  record Preview(Measurement run, Seal seal) {}

  private final Inspector inspector;

  /**
   * Successive runs alternate between two pools, so that what a trigger notes of the connection
   * differs too.
   */
  private final Database[] pools;

  DryRuns(Catalogs catalogs, Database firstRuns, Database secondRuns) {
    this.inspector = new Inspector(catalogs);
    this.pools = new Database[] {firstRuns, secondRuns};
  }

  Measurement once(Job job) throws SQLException, InterruptedException {
    return run(job, pools[0]);
  }

  /**
   * The runs of those members that passed every check, by proposal. The others are to be run alone.
   */
  Map<UUID, Measurement> once(Group group) throws SQLException {
    Map<UUID, Measurement> passed = new HashMap<>();
    List<Findings> runs;
    try {
      runs = pools[0].call(connection -> Sandbox.dryRun(connection, group));
    } catch (Refusal tooSlow) {
      return passed;
    }
    for (int i = 0; i < runs.size(); i++) {
      Group.Member member = group.members().get(i);
      try {
        passed.put(member.proposal().id(), inspector.inspect(member.job(), runs.get(i)));
      } catch (Refusal alone) {
        // Alone it has the agent's own limits, and may pass.
      }
    }
    return passed;
  }

  /**
   * Throws {@code nondeterministic_effect} if the runs differ in a way that no approval could bind.
   */
  Preview again(Job job, Measurement first) throws SQLException, InterruptedException {
    Sealer sealer = Preparer.sealer(job);
    Duration gap = Sealer.hasCoarseTime(first.observation()) ? PAST_A_SECOND : PAST_A_MILLISECOND;
    Observation earlier = first.observation();
    boolean dataMoved = false;
    for (int comparison = 1; ; comparison++) {
      Thread.sleep(gap.toMillis());
      Measurement later = run(job, pools[comparison % 2]);
      Seal seal = sealer.ofTwoRuns(earlier, later.observation());
      if (earlier.effect().changes().equals(later.effect().changes())
          || seal.digest(earlier).equals(seal.digest(later.observation()))) {
        return new Preview(later, seal);
      }
      dataMoved |= Sealer.dataMoved(earlier.effect().changes(), later.effect().changes());
      if (comparison == MOST_COMPARISONS) {
        if (dataMoved) {
          // A busy row. Whatever the seal cannot explain it binds exactly, so this is safe.
          return new Preview(later, seal);
        }
        throw nondeterministic(job, seal, earlier, later.observation());
      }
      earlier = later.observation();
    }
  }

  private static Refusal nondeterministic(
      Job job, Seal seal, Observation first, Observation second) {
    String what =
        Sealer.disagreement(seal, first, second)
            .map(
                column ->
                    job.view().canSee(column)
                        ? "a different value to " + column
                        : "a different value to a column that you cannot see")
            .orElse("its changes to different rows");
    return new Refusal(
        Reason.NONDETERMINISTIC_EFFECT,
        "Each dry run gives " + what + ", so there is no one effect to approve.",
        "Choose the values and rows yourself and pass them as parameters. If a trigger makes the value,"
            + " the operator can list its column in database.unbound_columns.");
  }

  private Measurement run(Job job, Database pool) throws SQLException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return inspector.inspect(job, pool.call(connection -> Sandbox.dryRun(connection, job)));
      } catch (Refusal refusal) {
        if (attempt == Contention.TRIES || !Contention.caused(refusal.problem())) {
          throw refusal;
        }
        Contention.backOff(attempt);
      }
    }
  }
}
