package dev.countersign.model.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SettingTemplatesTest {
  private static String filled(String template, String person) {
    Agent agent = new Agent("bot", "k", "acme", null, List.of(), person, Scope.ALL);
    return SettingTemplates.fill(Map.of("app.x", template), agent).get(0).value();
  }

  @Test
  void anIdentityStaysOneValue() {
    assertThat(filled("{tenant}/{on_behalf_of}", "{tenant} $1 \\"))
        .isEqualTo("acme/{tenant} $1 \\");
    String person = "x\", \"role\": \"admin";
    assertThat(Json.read(filled("{\"sub\": \"{on_behalf_of}\"}", person), Object.class))
        .isEqualTo(Map.of("sub", person));
  }

  @Test
  void aMissingPartOfTheIdentityRefusesTheRun() {
    assertThatThrownBy(() -> filled("{workspace}", "ana")).hasMessageContaining("workspace");
  }

  @Test
  void onlyCustomSettingsWithKnownPlaceholdersAreTaken() {
    SettingTemplates.validate("request.jwt.claim.sub", "{on_behalf_of}", Tenancy.NONE);
    for (String name : List.of("role", "search_path", "row_security", "Countersign.draw", "a..b")) {
      assertThatThrownBy(() -> SettingTemplates.validate(name, "x", Tenancy.NONE))
          .isInstanceOf(IllegalArgumentException.class);
    }
    assertThatThrownBy(() -> SettingTemplates.validate("app.x", "{user}", Tenancy.NONE))
        .hasMessageContaining("{user}");
  }
}
