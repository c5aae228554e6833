package dev.countersign.model.policy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.countersign.model.Json;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.SessionSetting;
import dev.countersign.model.identity.Agent;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An agent's {@code session_settings}: values for the database's own row-level security. */
public final class SettingTemplates {
  private static final Pattern CUSTOM_NAME =
      Pattern.compile("[A-Za-z_][\\w$]*+(?:\\.[A-Za-z_][\\w$]*+)++");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([a-z_]+)}");
  private static final Map<String, Function<Agent, @Nullable String>> IDENTITY =
      Map.of(
          "on_behalf_of",
          Agent::onBehalfOf,
          "tenant",
          Agent::tenant,
          "workspace",
          Agent::workspace);
  private static final Set<String> OF_TENANCY =
      Set.of("tenant_id", "workspace_id", "read_workspaces", "all_workspaces", "bypass");

  private SettingTemplates() {}

  /** Throws {@link IllegalArgumentException}, with a message for the operator, for a faulty one. */
  public static void validate(String name, String template, Tenancy tenancy) {
    if (!CUSTOM_NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "only a custom setting, whose name has a dot as app.user_id does, can be set here."
              + " For TimeZone or DateStyle, use ALTER ROLE ... SET");
    }
    String[] parts = name.toLowerCase(Locale.ROOT).split("\\.", 2);
    if (parts[0].equals("countersign")
        || (!tenancy.tables().isEmpty()
            && parts[0].equals(tenancy.namespace())
            && OF_TENANCY.contains(parts[1]))) {
      throw new IllegalArgumentException("Countersign sets this one itself. Remove it");
    }
    if (template.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("a setting cannot hold a NUL character");
    }
    for (Matcher found = PLACEHOLDER.matcher(template); found.find(); ) {
      if (!IDENTITY.containsKey(found.group(1))) {
        throw new IllegalArgumentException(
            found.group() + " is none of {on_behalf_of}, {tenant} and {workspace}");
      }
    }
  }

  /** The values for one caller. Throws a {@link Refusal} if its identity lacks one of them. */
  public static List<SessionSetting> fill(Map<String, String> templates, Agent agent) {
    return templates.entrySet().stream()
        .map(each -> new SessionSetting(each.getKey(), fill(each.getValue(), agent)))
        .toList();
  }

  /** In a JSON template the value is escaped, so that a quote in a name cannot add a claim. */
  private static String fill(String template, Agent agent) {
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(
            found -> {
              String value = identity(found.group(1), agent);
              return Matcher.quoteReplacement(
                  isJson(template)
                      ? new String(JsonStringEncoder.getInstance().quoteAsString(value))
                      : value);
            });
  }

  private static String identity(String part, Agent agent) {
    String value = IDENTITY.getOrDefault(part, any -> null).apply(agent);
    if (value == null) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This agent's session_settings need its " + part + ", and its token names none.",
          "Ask the operator for a token that does.");
    }
    return value;
  }

  private static boolean isJson(String template) {
    try {
      return Json.MAPPER.readTree(PLACEHOLDER.matcher(template).replaceAll("0")).isContainerNode();
    } catch (JsonProcessingException notJson) {
      return false;
    }
  }
}
