package dev.countersign.verifier;

import dev.countersign.model.Refusal;
import dev.countersign.model.RunLimits;
import dev.countersign.sandbox.CommitGroup;
import dev.countersign.sandbox.EffectValidator;
import dev.countersign.sandbox.Measurement;
import dev.countersign.sandbox.Sandbox;
import dev.countersign.sandbox.SandboxResult;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Runs tasks, checks what they did, and rolls them back. */
final class DryRuns {
  private final EffectValidator validator;

  /**
   * Successive runs alternate between two pools, so that what a trigger notes of the connection
   * differs too.
   */
  private final Database[] pools;

  DryRuns(Catalogs catalogs, Database firstRuns, Database secondRuns) {
    this.validator = new EffectValidator(catalogs);
    this.pools = new Database[] {firstRuns, secondRuns};
  }

  /** {@code number} counts the runs of this task, from 0. */
  Measurement run(SandboxTask task, int number, RunLimits limits) throws SQLException {
    return validator.inspect(
        task, pools[number % 2].call(connection -> Sandbox.dryRun(connection, task, limits)));
  }

  /**
   * The runs of those members that passed every check, by proposal. The others are to be run alone.
   */
  Map<UUID, Measurement> run(CommitGroup group, RunLimits limits) throws SQLException {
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
        passed.put(member.proposal().id(), validator.inspect(member.task(), runs.get(i)));
      } catch (Refusal alone) {
        // Alone it has the agent's own limits, and may pass.
      }
    }
    return passed;
  }
}
