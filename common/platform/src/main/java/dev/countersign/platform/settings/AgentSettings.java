package dev.countersign.platform.settings;

import static java.util.Objects.requireNonNullElse;

import dev.countersign.model.Coded;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Setting;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Profile;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Rules;
import dev.countersign.model.policy.SettingTemplates;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.model.proposal.Decision;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One agent as the file writes it. {@link AgentPolicy} is its recorded form. A flag that is null
 * follows the profile.
 *
 * @param personalData {@code visible} shows the agent the columns that are annotated {@code pii}
 * @param sessionSettings custom settings, such as {@code app.user_id}, that hold while the agent's
 *     statements run. In a value, {on_behalf_of}, {tenant} and {workspace} come from its token.
 */
public record AgentSettings(
    @Setting(identifier = true) String role,
    @Setting("catalog_visible") Profile profile,
    @Setting(value = "public", identifier = true) Set<String> allowedSchemas,
    Set<QualifiedName> deniedRelations,
    Set<QualifiedName> allowedFunctions,
    Map<String, String> namedStatements,
    @Setting("true") boolean logAllChecks,
    @Nullable Boolean allowDdl,
    @Setting("false") boolean allWorkspaces,
    @Nullable Boolean includeComments,
    @Nullable Boolean includeStats,
    @Setting("masked") PersonalData personalData,
    AgentLimits limits,
    Review review,
    People people,
    Jobs jobs,
    List<Rule> rules,
    @Setting(mayBeEmpty = true) Map<String, String> sessionSettings) {

  public AgentSettings {
    Set<String> names = new HashSet<>();
    for (Rule rule : rules) {
      String key = SettingsTree.item("rules", names.size());
      if (!names.add(rule.name())) {
        throw new InvalidSetting(
            key, "another rule of this agent is named " + rule.name() + ". Rename one");
      }
      try {
        Rules.validate(rule);
      } catch (IllegalArgumentException e) {
        String message = String.valueOf(e.getMessage());
        throw new InvalidSetting(
            message.startsWith("every_row") ? key + ".when.every_row" : key, message);
      }
    }
  }

  /** Whether the agent is shown the values of columns that are annotated {@code pii}. */
  public enum PersonalData implements Coded {
    MASKED,
    VISIBLE
  }

  /** How long the agent's proposals may wait for a person. */
  public record Review(@Setting("24h") Duration expiresAfter) {}

  /**
   * People who may use this agent's role, limits and rules for changes of their own.
   *
   * @param groups their members may propose as this agent, and cannot approve what they propose
   */
  public record People(Set<String> groups) {}

  /** The largest job that the agent may send. With 0 it may send none. */
  public record Jobs(@Setting(value = "0", min = 0, max = 1_000_000_000_000L) long maxRows) {}

  static void checkName(String name) {
    if (!name.matches("[^\\p{C}\\p{Z}]([^\\p{C}]{0,198}[^\\p{C}\\p{Z}])?")
        || name.startsWith(Decision.RULE_PREFIX)) {
      throw new InvalidSetting(
          "agents." + name,
          "an agent's name has 1 to 200 visible characters, and does not start with 'rule:'");
    }
  }

  void checkSessionSettings(String agent, Tenancy tenancy) {
    sessionSettings.forEach(
        (name, template) -> {
          try {
            SettingTemplates.validate(name, template, tenancy);
          } catch (IllegalArgumentException e) {
            throw new InvalidSetting(
                "agents." + agent + ".session_settings." + name, String.valueOf(e.getMessage()));
          }
        });
  }

  AgentPolicy policy(String name) {
    return new AgentPolicy(
        name,
        role,
        profile,
        List.copyOf(allowedSchemas),
        deniedRelations,
        allowedFunctions,
        namedStatements,
        logAllChecks,
        requireNonNullElse(allowDdl, profile == Profile.ADMIN),
        allWorkspaces,
        requireNonNullElse(
            includeComments, profile.includes(Profile.CATALOG_VISIBLE_WITH_COMMENTS)),
        requireNonNullElse(includeStats, profile.includes(Profile.CATALOG_VISIBLE_WITH_STATS)),
        personalData == PersonalData.VISIBLE,
        limits,
        review.expiresAfter(),
        rules,
        sessionSettings,
        people.groups(),
        jobs.maxRows());
  }
}
