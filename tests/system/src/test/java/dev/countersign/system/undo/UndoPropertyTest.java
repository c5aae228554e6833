package dev.countersign.system.undo;

import static dev.countersign.system.Client.standing;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Random writes on random schemas, each followed by its undo. {@code -Dundo.schemas=200} tries
 * more.
 */
class UndoPropertyTest {
  private static final String SETTINGS =
      """
      agents:
        bot: {role: $role, profile: controlled_dml, limits: {statement_timeout: 30s}}
      """;
  private static final int PROPOSALS_FOR_A_SCHEMA = 4;

  @Test
  void anUndoLeavesTheRowsAsTheyWereAndAsTheReviewerWasTold() {
    List<RandomSchema> schemas =
        IntStream.range(0, Integer.getInteger("undo.schemas", 8))
            .mapToObj(RandomSchema::new)
            .toList();
    String ddl = schemas.stream().map(RandomSchema::ddl).collect(Collectors.joining());
    String grants =
        "GRANT ALL ON ALL TABLES IN SCHEMA public TO $role; GRANT ALL ON log_id_seq TO $role";
    try (Rig rig = Rig.install(RandomSchema.FUNCTIONS + ddl + grants, SETTINGS)) {
      rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
      Client bot = rig.agent("bot");
      Client dba = rig.reviewer("dba");
      List<String> outcomes = new ArrayList<>();
      for (RandomSchema schema : schemas) {
        for (int i = 0; i < PROPOSALS_FOR_A_SCHEMA; i++) {
          outcomes.add(tryOne(rig, bot, dba, schema, i == PROPOSALS_FOR_A_SCHEMA - 1));
        }
      }
      Map<String, Long> counts =
          outcomes.stream().collect(Collectors.groupingBy(each -> each, Collectors.counting()));
      assertThat(counts).containsKeys("exact", "partly", "triggers off");
      assertThat(counts.getOrDefault("not committed", 0L))
          .as(counts.toString())
          .isLessThan(outcomes.size() / 2);
      assertThat(counts.getOrDefault("no", 0L))
          .as(counts.toString())
          .isLessThan(outcomes.size() / 10);
    }
  }

  private static String tryOne(
      Rig rig, Client bot, Client dba, RandomSchema schema, boolean triggersOff) {
    List<String> statements = schema.proposal();
    String story = schema.ddl() + String.join(";\n", statements) + ";\n";
    List<String> whole = rig.database().rows(schema.rows(true));
    List<String> unstamped = rig.database().rows(schema.rows(false));
    JsonNode proposal = bot.propose(statements.toArray());
    if (!standing(proposal).equals("awaiting_review")) {
      return "not committed";
    }
    JsonNode forecast = dba.reread(proposal, "").get("reversible");
    String verdict = forecast.get("verdict").asText();
    assertThat(standing(dba.approve(proposal))).as(story).isEqualTo("committed");

    if (rig.database().rows(schema.rows(false)).equals(unstamped)) {
      return "only stamps";
    }
    // With triggers on, only a trigger that deletes someone else's row can stop an undo here.
    boolean off = triggersOff || verdict.equals("no");
    if (verdict.equals("no")) {
      assertThat(forecast.findValuesAsText("reason"))
          .as(story + forecast)
          .allMatch(
              reason -> reason.startsWith("added or linked") || reason.contains("referred to"));
    }
    JsonNode undo =
        dba.post(Client.path(proposal) + "/undo?wait=60", Map.of("triggers", off ? "off" : "on"))
            .ok();
    assertThat(standing(undo)).as(story + undo).isEqualTo("awaiting_review");
    assertThat(standing(dba.approve(undo))).as(story + undo).isEqualTo("committed");
    boolean exact = off || verdict.equals("exact");
    assertThat(rig.database().rows(schema.rows(exact)))
        .as(story + forecast + undo.get("review"))
        .isEqualTo(exact ? whole : unstamped);
    return triggersOff ? "triggers off" : verdict;
  }
}
