package dev.countersign.platform.settings;

import dev.countersign.model.ColumnName;
import dev.countersign.store.DatabaseUrl;
import java.time.ZoneId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The section {@code database}. All but its URL is part of {@link Settings#policy}.
 *
 * @param timeZone the zone in which agents' statements run. Without it they run in the zone that
 *     psql would have as the agent's role.
 */
public record DatabaseSettings(
    DatabaseUrl url, @Nullable ZoneId timeZone, Set<ColumnName> unboundColumns) {

  public DatabaseSettings {
    if (url.password() != null) {
      throw new InvalidSetting(
          "url",
          "leave the password out. The services have their own logins, which `countersign init` makes");
    }
  }
}
