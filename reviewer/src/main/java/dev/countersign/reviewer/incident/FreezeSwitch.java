package dev.countersign.reviewer.incident;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.LivePolicy;
import dev.countersign.store.Database;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.Freezes;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets the people in {@code auth.operator_groups} stop and resume commits. */
public final class FreezeSwitch {
  private final Database database;
  private final LivePolicy livePolicy;
  private final Set<String> operatorGroups;

  public FreezeSwitch(Database database, LivePolicy livePolicy, Set<String> operatorGroups) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.operatorGroups = operatorGroups;
  }

  /** A freeze stops an agent in every tenant, so one tenant's reviewer may not make it. */
  public boolean admits(Reviewer reviewer) {
    return !reviewer.isConfinedToTenant()
        && !Collections.disjoint(reviewer.groups(), operatorGroups);
  }

  /** For one agent or, with null, for all. Once a freeze returns, nothing more commits. */
  Control set(Reviewer reviewer, @Nullable String agent, boolean frozen) throws SQLException {
    if (!admits(reviewer)) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "Only someone in auth.operator_groups, and not confined to one tenant, may stop or resume agents.",
          "Ask one of them, or an operator who can run `countersign freeze`.");
    }
    boolean known = agent == null || livePolicy.refresh().policy().agent(agent).isPresent();
    return database.call(
        connection -> {
          if (!known && (frozen || !Control.read(connection).frozenAgents().contains(agent))) {
            throw new Refusal(
                Reason.NOT_FOUND,
                "The policy has no agent of that name, so nothing was changed.",
                "Check the name, or leave it out to mean every agent.");
          }
          return frozen
              ? Freezes.freeze(connection, agent, reviewer.name())
              : Freezes.unfreeze(connection, agent, reviewer.name());
        });
  }
}
