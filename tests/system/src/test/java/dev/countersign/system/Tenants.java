package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import dev.countersign.store.Login;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the tests of tenancy have in common. */
final class Tenants {
  private Tenants() {}

  static Rig.Output apply(Rig rig, String... options) {
    List<String> arguments =
        new ArrayList<>(List.of("tenancy", "apply", "--database", rig.database().adminUrl()));
    arguments.addAll(List.of(options));
    return rig.cli(arguments.toArray(String[]::new));
  }

  /** Installed, walled and serving. */
  static Rig start(String sql, String yaml) {
    Rig rig = Rig.install(sql, yaml);
    apply(rig).ok();
    return rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
  }

  static Agent agent(String name, String tenant, String workspace, String... readable) {
    return new Agent(name, null, tenant, workspace, List.of(readable), null, Scope.ALL);
  }

  static JsonNode query(Client agent, String sql) {
    return agent.post("/v1/query", Map.of("sql", sql)).ok();
  }

  /** The first column of a query that must succeed. */
  static List<String> column(Client agent, String sql) {
    JsonNode answer = query(agent, sql);
    assertThat(answer.path("ok").asBoolean()).as(answer.toString()).isTrue();
    List<String> values = new ArrayList<>();
    answer.get("rows").forEach(row -> values.add(row.elements().next().asText()));
    return values;
  }
}
