package dev.countersign.model.policy;

import dev.countersign.model.ColumnName;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of countersign.yaml that is recorded in the database, so that every service acts on the
 * same version.
 *
 * @param timeZone the zone in which statements run, if not the role's or the database's own
 * @param unboundColumns cells that an approval does not bind
 */
public record Policy(
    Map<String, AgentPolicy> agents,
    Tenancy tenancy,
    @Nullable String timeZone,
    Set<ColumnName> unboundColumns) {

  public Optional<AgentPolicy> agent(String name) {
    return Optional.ofNullable(agents.get(name));
  }
}
