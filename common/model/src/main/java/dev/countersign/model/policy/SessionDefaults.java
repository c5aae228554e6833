package dev.countersign.model.policy;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.SessionSetting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings that decide how a session reads dates, times and search terms, as they would be for
 * someone who signs in to this database with psql.
 *
 * @param server the server's own values; empty if Countersign may not read them
 * @param altered those given by ALTER DATABASE and ALTER ROLE, the weakest first
 */
public record SessionDefaults(List<SessionSetting> server, List<Altered> altered) {
  public static final SessionDefaults NONE = new SessionDefaults(List.of(), List.of());

  private static final String TIME_ZONE = "timezone";

  /** A setting for one role, or without {@code role} for all. Its name is in lower case. */
  public record Altered(@Nullable String role, SessionSetting setting) {}

  /**
   * What to set, in order, for a role's statements. The server's values come first even where they
   * are then replaced, because a DateStyle of {@code SQL} keeps the server's order of day and
   * month.
   */
  public List<SessionSetting> of(String role, Policy policy) {
    if (policy.timeZone() == null && !knowsTimeZone(role)) {
      throw new Refusal(
          Reason.POLICY_STALE,
          "Countersign cannot find out which time zone this database uses.",
          "Ask the operator to run `countersign init`, which says how to give it.");
    }
    Map<String, SessionSetting> strongest = new LinkedHashMap<>();
    for (Altered each : altered) {
      if (each.role() == null || each.role().equals(role)) {
        strongest.put(each.setting().name(), each.setting());
      }
    }
    if (policy.timeZone() != null) {
      strongest.put(TIME_ZONE, new SessionSetting(TIME_ZONE, policy.timeZone()));
    }
    List<SessionSetting> settings = new ArrayList<>(server);
    settings.addAll(strongest.values());
    return settings;
  }

  public boolean knowsTimeZone(String role) {
    return server.stream().anyMatch(setting -> setting.name().equals(TIME_ZONE))
        || altered.stream()
            .filter(each -> each.role() == null || each.role().equals(role))
            .anyMatch(each -> each.setting().name().equals(TIME_ZONE));
  }
}
