package dev.countersign.model.policy;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.model.QualifiedName;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What one agent may do, with every default filled in and the profile's implications applied to
 * {@code allowDdl}, {@code includeComments} and {@code includeStats}.
 *
 * @param role an existing PostgreSQL role, whose grants are the outer limit
 * @param seesPersonalData whether columns annotated {@code pii} are shown to it
 * @param peopleGroups the groups whose members may propose changes through it
 * @param rules the first that matches decides; if none does, one person reviews
 * @param sessionSettings custom settings for each run, as {@link SettingTemplates} fills them in
 * @param maxJobRows the most rows that one of its jobs may change; 0 if it may send none
 */
public record AgentPolicy(
    String name,
    String role,
    Profile profile,
    List<String> allowedSchemas,
    Set<QualifiedName> deniedRelations,
    Set<QualifiedName> allowedFunctions,
    Map<String, String> namedStatements,
    boolean logAllChecks,
    boolean allowDdl,
    boolean allWorkspaces,
    boolean includeComments,
    boolean includeStats,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean seesPersonalData,
    AgentLimits limits,
    Duration expiresAfter,
    List<Rule> rules,
    Map<String, String> sessionSettings,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Set<String> peopleGroups,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long maxJobRows) {

  public AgentPolicy {
    // A policy that was recorded before these keys existed has none.
    sessionSettings = Objects.requireNonNullElse(sessionSettings, Map.of());
    peopleGroups = Objects.requireNonNullElse(peopleGroups, Set.of());
  }

  /** Whether someone in these groups may propose changes through this agent. */
  public boolean takesFixesFrom(Set<String> groups) {
    return !Collections.disjoint(peopleGroups, groups);
  }
}
