package dev.countersign.platform.settings;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.store.DatabaseUrl;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The section {@code database}. All but its URL is part of {@link Settings#policy}.
 *
 * @param timeZone the zone in which agents' statements run. Without it they run in the zone that
 *     psql would have as the agent's role.
 * @param outsideTriggers triggers, as {@code schema.table.trigger}, or functions, as {@code
 *     schema.function}, that skip their outside call while {@code countersign.dry_run()} is true
 */
public record DatabaseSettings(
    DatabaseUrl url,
    @Nullable ZoneId timeZone,
    Set<ColumnName> unboundColumns,
    List<String> outsideTriggers) {

  public DatabaseSettings {
    try {
      outsideTriggers.forEach(QualifiedName::split);
    } catch (IllegalArgumentException e) {
      throw new InvalidSetting("outside_triggers", String.valueOf(e.getMessage()));
    }
    if (url.password() != null) {
      throw new InvalidSetting(
          "url",
          "leave the password out. The services have their own logins, which `countersign init` makes");
    }
  }
}
