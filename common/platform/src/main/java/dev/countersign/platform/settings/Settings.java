package dev.countersign.platform.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Installation;
import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** countersign.yaml, checked and with its defaults filled in. */
public record Settings(
    @JsonProperty("database") DatabaseSettings databaseSettings,
    KafkaSettings kafka,
    HttpSettings http,
    AdmissionSettings admission,
    McpSettings mcp,
    List<WebhookSettings> webhooks,
    AuthSettings auth,
    TenancySettings tenancy,
    PrivacySettings privacy,
    Map<String, AgentSettings> agents) {

  public Settings {
    if (kafka.embedded() && kafka.embeddedPort() == http.port()) {
      throw new InvalidSetting(
          "http.port", "this is the embedded broker's port too. Change it or kafka.embedded_port");
    }
    agents.keySet().forEach(AgentSettings::checkName);
    agents.forEach((name, agent) -> agent.checkSessionSettings(name, tenancy.policy()));
  }

  public DatabaseUrl database() {
    return databaseSettings.url();
  }

  public Installation installation() {
    return Installation.of(database().database());
  }

  /** The file's draft of the policy. Services act on the version recorded in the database. */
  public Policy policy() {
    Map<String, AgentPolicy> policies = new LinkedHashMap<>();
    agents.forEach((name, agent) -> policies.put(name, agent.policy(name)));
    return new Policy(
        Collections.unmodifiableMap(policies),
        tenancy.policy(),
        Optional.ofNullable(databaseSettings.timeZone()).map(ZoneId::getId).orElse(null),
        databaseSettings.unboundColumns(),
        databaseSettings.outsideTriggers());
  }

  public Settings withHttp(HttpSettings other) {
    return new Settings(
        databaseSettings, kafka, other, admission, mcp, webhooks, auth, tenancy, privacy, agents);
  }
}
