package dev.countersign.model.policy;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.model.QualifiedName;
import java.time.Duration;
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
 * @param rules the first that matches decides; if none does, one person reviews
 * @param sessionSettings custom settings for each run, as {@link SettingTemplates} fills them in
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
    Map<String, String> sessionSettings) {

  public AgentPolicy {
    // A policy that was recorded before this key existed has none.
    sessionSettings = Objects.requireNonNullElse(sessionSettings, Map.of());
  }
}
