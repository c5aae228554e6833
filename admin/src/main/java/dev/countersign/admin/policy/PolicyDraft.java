package dev.countersign.admin.policy;

import dev.countersign.model.Failure;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** A policy from a settings file, which can be tried on past verdicts and then recorded. */
public final class PolicyDraft {
  /** {@code changed} is false if the recorded policy was already the same. */
  public record Applied(long policyVersion, boolean changed, List<String> warnings) {}

  private final Connection operator;
  private final Policy draft;
  private final PolicyCheck check;

  public PolicyDraft(Connection operator, Policy draft) throws SQLException {
    this.operator = operator;
    this.draft = draft;
    this.check = PolicyCheck.of(operator, draft);
  }

  public Applied apply(String actor) throws SQLException {
    refuse(
        "The policy was not applied. Mend this, in countersign.yaml or in the database",
        check.faults(operator));
    long before = Control.read(operator).policyVersion();
    Tenancy recorded = before == 0 ? Tenancy.NONE : Policies.current(operator).policy().tenancy();
    List<String> warnings = new ArrayList<>(check.warnings());
    if (!recorded.equals(draft.tenancy())) {
      warnings.add(
          "The tenancy section has changed. Run `countersign tenancy apply --database ADMIN_URL`.");
    }
    long version = Policies.record(operator, draft, actor).version();
    return new Applied(version, version != before, warnings);
  }

  public PolicyTrial.Report test(Instant since) throws SQLException {
    refuse("The policy cannot be tried. Mend this", check.staleNames());
    return new PolicyTrial(operator, draft, check.catalog()).run(since);
  }

  /** Throws a usage {@link Failure} for a misspelt name, which must not look like success. */
  public static void requireAgent(Policy policy, String name) {
    if (policy.agent(name).isEmpty()) {
      throw Failure.usage(
          "The policy has no agent named "
              + name
              + (policy.agents().isEmpty()
                  ? "."
                  : ". It has " + String.join(", ", new TreeSet<>(policy.agents().keySet())) + ".")
              + " To add one, put it under agents in countersign.yaml and run `countersign init --database ADMIN_URL`.");
    }
  }

  private static void refuse(String heading, List<String> faults) {
    if (!faults.isEmpty()) {
      throw Failure.refused(heading + ":\n- " + String.join("\n- ", faults));
    }
  }
}
