package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description =
        "Says whether the agent may send a statement, and what it would cost. Nothing is run.",
    footer = "  countersign check --explain 'DELETE FROM orders WHERE id = 7'")
public final class CheckCommand extends ClientCommand {
  @Mixin private SqlInput input;

  @Option(names = "--explain", order = 10, description = "Show the plan and its indexes too.")
  private boolean explain;

  @Option(names = "--no-plan", order = 11, description = "Check against the policy alone.")
  private boolean noPlan;

  /** Of several statements, each is checked alone and has its own answer. */
  @Override
  public Integer call() throws IOException {
    if (explain && noPlan) {
      throw Failure.usage("--explain needs a plan. Leave out --no-plan.");
    }
    ObjectNode body = input.body(terminal().in());
    Api api = api().waiting(QueryCommand.PATIENCE);
    String path = explain ? "/v1/explain" : noPlan ? "/v1/check?plan=false" : "/v1/check";
    boolean several = body.path("statements").size() > 0;
    Iterable<JsonNode> statements = several ? body.path("statements") : List.of(body);
    int status = 0;
    int number = 0;
    for (JsonNode statement : statements) {
      if (statement instanceof ObjectNode fields) {
        fields.remove(List.of("expect_rows", "intent", "idempotency_key"));
      }
      ObjectNode answer = (ObjectNode) api.post(path, statement);
      if (several) {
        answer.put("statement", ++number);
      }
      status = Math.max(status, printChecked(answer, () -> describe(answer)));
    }
    return status;
  }

  private void describe(JsonNode answer) {
    String which =
        answer.hasNonNull("statement")
            ? "Statement " + answer.path("statement").asText() + " is allowed: "
            : "Allowed: ";
    terminal().line(which + answer.path("command_tag").asText() + estimate(answer));
    List<List<String>> rows = new ArrayList<>();
    for (String field : List.of("relations", "plan_nodes", "indexes")) {
      if (!answer.path(field).isEmpty()) {
        rows.add(List.of(field.replace('_', ' '), ValueText.joined(answer.path(field))));
      }
    }
    terminal().table("  ", rows);
    if (answer.hasNonNull("plan")) {
      plan(answer.path("plan"), "  ");
    }
  }

  private void plan(JsonNode node, String indent) {
    String on = node.hasNonNull("relation") ? " on " + node.path("relation").asText() : "";
    String using = node.hasNonNull("index") ? " using " + node.path("index").asText() : "";
    terminal().line(indent + "-> " + node.path("node_type").asText() + using + on + estimate(node));
    node.path("children").forEach(child -> plan(child, indent + "   "));
  }

  private static String estimate(JsonNode node) {
    return node.hasNonNull("estimated_total_cost")
        ? " (estimated cost "
            + node.path("estimated_total_cost").asText()
            + ", rows "
            + node.path("estimated_rows").asText()
            + ")"
        : "";
  }
}
