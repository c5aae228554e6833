package dev.countersign.platform.settings;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Setting;
import dev.countersign.store.DatabaseUrl;
import java.time.ZoneId;
import java.util.Set;

/** The section {@code database}. All but its URL is part of {@link Settings#policy}. */
public record DatabaseSettings(
    DatabaseUrl url, @Setting("UTC") ZoneId timeZone, Set<ColumnName> unboundColumns) {

  public DatabaseSettings {
    if (url.password() != null) {
      throw new InvalidSetting(
          "url",
          "leave the password out. The services have their own logins, which `countersign init` makes");
    }
  }
}
