package dev.countersign.model.policy;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.model.ColumnName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of countersign.yaml that is recorded in the database, so that every service acts on the
 * same version.
 *
 * @param timeZone the zone in which statements run, if not the role's or the database's own
 * @param unboundColumns cells that an approval does not bind
 * @param outsideTriggers the triggers and functions that may reach outside the database, by name
 */
public record Policy(
    Map<String, AgentPolicy> agents,
    Tenancy tenancy,
    @Nullable String timeZone,
    Set<ColumnName> unboundColumns,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> outsideTriggers) {

  public Policy {
    outsideTriggers = Objects.requireNonNullElse(outsideTriggers, List.of());
  }

  public Optional<AgentPolicy> agent(String name) {
    return Optional.ofNullable(agents.get(name));
  }
}
