package dev.countersign.verifier;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Json;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.binding.Observation;
import dev.countersign.model.binding.RunDifferences;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.sandbox.SandboxTask;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says why two dry runs leave no one effect to approve, and what would mend that. */
final class Nondeterminism {
  private static final Logger LOG = LoggerFactory.getLogger(Nondeterminism.class);

  private Nondeterminism() {}

  static Refusal refusal(
      Proposal proposal,
      SandboxTask task,
      EffectBinding binding,
      Observation first,
      Observation second) {
    List<ColumnName> columns = RunDifferences.disagreements(binding, first, second);
    boolean visible = columns.stream().allMatch(task.view()::canSee);
    String what =
        columns.isEmpty()
            ? "its changes to different rows"
            : "a different value to "
                + (visible
                    ? columns.stream().map(ColumnName::toString).collect(Collectors.joining(", "))
                    : "a column that you cannot see");
    String hint = "Choose the values and rows yourself, and pass them as parameters.";
    if (!columns.isEmpty()) {
      String setting = setting(task.policy().unboundColumns(), columns);
      LOG.warn(
          "Proposal {} was rejected, because it writes a value that no approval can bind."
              + " If a trigger or function makes that value, put this under `database:` in countersign.yaml and run"
              + " `countersign policy apply`: {}",
          proposal.id(),
          setting);
      hint +=
          " If a trigger or function makes the value, the operator can leave it out of approvals with "
              + (visible && task.policy().unboundColumns().stream().allMatch(task.view()::canSee)
                  ? "this line under `database:` in countersign.yaml: " + setting
                  : "database.unbound_columns. The verifier's log has the line to paste.");
    }
    return new Refusal(
        Reason.NONDETERMINISTIC_EFFECT,
        "Each dry run gives " + what + ", so there is no one effect to approve.",
        hint);
  }

  /** The whole setting as a line of YAML, with the columns that it already has. */
  private static String setting(Set<ColumnName> present, List<ColumnName> added) {
    return Stream.concat(present.stream(), added.stream())
        .map(ColumnName::toString)
        .map(name -> name.contains("\"") ? Json.write(name) : name)
        .sorted()
        .collect(Collectors.joining(", ", "unbound_columns: [", "]"));
  }
}
