package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "pending",
    description = "Lists the proposals that wait for a person, newest first.",
    footer = {
      "  countersign pending",
      "  countersign pending --state committed --agent support-bot --limit 20"
    })
public final class PendingCommand extends ClientCommand {
  private static final int USUAL_LIMIT = 1000;

  @Option(names = "--agent", paramLabel = "NAME", description = "Only this agent's.")
  private @Nullable String agent;

  @Option(
      names = "--state",
      paramLabel = "STATE",
      description = "List another state than awaiting_review, such as committed.")
  private String state = "awaiting_review";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "List at most this many. Default: 1000.")
  private int limit = USUAL_LIMIT;

  @Override
  public Integer call() {
    if (limit < 1) {
      throw Failure.usage("--limit must be at least 1.");
    }
    String path =
        "/v1/proposals?state="
            + Api.encode(state)
            + (agent == null ? "" : "&agent=" + Api.encode(agent));
    List<JsonNode> items = api().items(path, limit);
    ObjectNode result = object();
    result.putArray("items").addAll(items);
    json.print(terminal(), result, () -> describe(items));
    if (items.size() == limit) {
      terminal().note("There may be more. Raise --limit to see them.");
    }
    return 0;
  }

  private void describe(List<JsonNode> items) {
    if (items.isEmpty()) {
      terminal()
          .line(
              state.equals("awaiting_review")
                  ? "Nothing waits for review."
                  : "No proposal is " + state + ".");
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("ID", "AGE", "AGENT", "EFFECT"));
    for (JsonNode proposal : items) {
      rows.add(
          List.of(
              ProposalText.shortId(proposal),
              age(proposal),
              proposal.path("agent").asText(),
              ProposalText.headline(proposal)));
    }
    terminal().table("", rows);
  }

  private String age(JsonNode proposal) {
    Duration age =
        Duration.between(
            Instant.parse(proposal.path("created_at").asText()), invocation().clock().instant());
    if (age.toDays() > 1) {
      return age.toDays() + "d";
    }
    if (age.toHours() > 1) {
      return age.toHours() + "h";
    }
    return age.toMinutes() > 1 ? age.toMinutes() + "m" : Math.max(age.toSeconds(), 0) + "s";
  }
}
