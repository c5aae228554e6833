package dev.countersign.database.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.guard.AgentView;
import dev.countersign.guard.Relation;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.policy.Policy;
import dev.countersign.rules.policy.PolicyNames;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A denial or a rule would quietly stop applying to a renamed table, so nothing runs instead. */
public final class StalePolicies {
  private static final Logger LOG = LoggerFactory.getLogger(StalePolicies.class);
  private static final Cache<AgentView, Boolean> STALE =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  private StalePolicies() {}

  /** Throws {@code policy_stale} if the agent's policy names something that no longer exists. */
  public static void refuse(AgentView view, Policy policy) {
    if (STALE.get(view, any -> isStale(view, policy))) {
      throw new Refusal(
          Reason.POLICY_STALE,
          "This agent's policy names a table or column that no longer exists.",
          "Ask the operator to run `countersign sync --check`, mend the policy and apply it.");
    }
  }

  private static boolean isStale(AgentView view, Policy policy) {
    List<String> names =
        PolicyNames.stale(
            view.agent(), policy, name -> view.catalog().relation(name).map(Relation::shape));
    names.forEach(sentence -> LOG.warn("The policy is stale: {}", sentence));
    return !names.isEmpty();
  }
}
