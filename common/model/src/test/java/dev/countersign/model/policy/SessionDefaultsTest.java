package dev.countersign.model.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.model.SessionSetting;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SessionDefaultsTest {
  private static final Policy PLAIN = new Policy(Map.of(), Tenancy.NONE, null, Set.of(), List.of());

  private static SessionSetting zone(String name) {
    return new SessionSetting("timezone", name);
  }

  @Test
  void theStrongestSourceComesLastAndThePolicyOverridesAll() {
    SessionDefaults defaults =
        new SessionDefaults(
            List.of(zone("UTC")),
            List.of(
                new SessionDefaults.Altered(null, zone("Asia/Tokyo")),
                new SessionDefaults.Altered("bot", zone("Europe/Paris"))));

    assertThat(defaults.of("bot", PLAIN)).containsExactly(zone("UTC"), zone("Europe/Paris"));
    assertThat(defaults.of("other", PLAIN)).containsExactly(zone("UTC"), zone("Asia/Tokyo"));
    assertThat(
            defaults.of(
                "bot", new Policy(Map.of(), Tenancy.NONE, "Asia/Dubai", Set.of(), List.of())))
        .endsWith(zone("Asia/Dubai"));
  }

  @Test
  void anUnknownZoneIsNeverGuessed() {
    SessionDefaults defaults =
        new SessionDefaults(List.of(), List.of(new SessionDefaults.Altered("bot", zone("UTC"))));

    assertThat(defaults.of("bot", PLAIN)).containsExactly(zone("UTC"));
    assertThatThrownBy(() -> defaults.of("other", PLAIN)).hasMessageContaining("time zone");
  }
}
