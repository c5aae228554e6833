package dev.countersign.sandbox.catalog;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.PolicyNames;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A denial or a rule would quietly stop applying to a renamed table, so nothing runs instead. */
public final class StalePolicies {
  private static final Logger LOG = LoggerFactory.getLogger(StalePolicies.class);

  private record Verdict(boolean stale) {}

  private record Named(Set<String> tables) {}

  private StalePolicies() {}

  /** The names, without their schemas, of the tables on which {@link #refuse} depends. */
  static Set<String> tablesNamed(AgentView view, Policy policy) {
    return view.derived(
            Named.class,
            () -> {
              Set<String> tables = new HashSet<>();
              PolicyNames.stale(
                  view.agent(),
                  policy,
                  name -> {
                    tables.add(name.name());
                    return find(view.catalog(), name);
                  });
              return new Named(tables);
            })
        .tables();
  }

  /** Throws {@code policy_stale} if the agent's policy names something that no longer exists. */
  public static void refuse(AgentView view, Policy policy) {
    if (view.derived(Verdict.class, () -> new Verdict(isStale(view, policy))).stale()) {
      throw new Refusal(
          Reason.POLICY_STALE,
          "This agent's policy names a table or column that no longer exists, or that is now a view or a partition.",
          "Ask the operator to run `countersign sync --check`, mend the policy and apply it.");
    }
  }

  /** A sentence, for operators, on each name in the whole policy that is stale. */
  public static List<String> names(Policy policy, Catalog catalog) {
    return PolicyNames.stale(policy, name -> find(catalog, name));
  }

  private static Optional<PolicyNames.Found> find(Catalog catalog, QualifiedName name) {
    return catalog
        .relation(name)
        .map(found -> new PolicyNames.Found(found.shape(), found.isView(), found.root()));
  }

  private static boolean isStale(AgentView view, Policy policy) {
    List<String> names =
        PolicyNames.stale(view.agent(), policy, name -> find(view.catalog(), name));
    names.forEach(sentence -> LOG.warn("The policy is stale: {}", sentence));
    return !names.isEmpty();
  }
}
