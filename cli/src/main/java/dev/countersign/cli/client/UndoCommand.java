package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import dev.countersign.model.text.Nouns;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "undo",
    description =
        "Proposes to put back what one proposal changed, or all that an agent did in a time range. A person then reviews that.",
    footer = {
      "  countersign undo 0b9f41c2",
      "  countersign undo 0b9f41c2 --conflicts skip",
      "  countersign undo --agent support-bot --since 2h"
    })
public final class UndoCommand extends ClientCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "ID",
      description = "A committed proposal's id, or a unique start of it.")
  private @Nullable String id;

  @Option(
      names = "--agent",
      paramLabel = "NAME",
      description = "Undo what this agent committed. It takes a reviewer's token.")
  private @Nullable String agent;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "From this time: 2027-01-02T10:00:00Z, a date, or 2h for two hours ago.")
  private @Nullable Instant since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description = "And before this time. Default: now.")
  private @Nullable Instant until;

  @Option(names = "--intent", paramLabel = "TEXT", description = "Why. It is kept with the undo.")
  private @Nullable String intent;

  @Option(
      names = "--triggers",
      paramLabel = "on|off",
      description =
          "With off, rows return exactly as they were, and no trigger checks or records that. Default: on.")
  private @Nullable String triggers;

  @Option(
      names = "--conflicts",
      paramLabel = "refuse|skip",
      description =
          "With skip, rows that cannot be put back stay as they are, and the rest is undone. Default: refuse.")
  private @Nullable String conflicts;

  @Mixin private WaitOption wait;

  @Override
  public Integer call() {
    ObjectNode body =
        object().put("intent", intent).put("triggers", triggers).put("conflicts", conflicts);
    if (id != null && agent == null && since == null && until == null) {
      String path = proposalPath(id);
      Api api = api();
      JsonNode undo = wait.follow(api, api.post(path + "/undo", body));
      print(undo);
      return wait.exitStatus(undo);
    }
    if (id != null || agent == null || since == null) {
      throw Failure.usage("Give either a proposal's id, or --agent and --since.");
    }
    return undoRange(
        body.put("agent", agent)
            .put("since", since.toString())
            .put("until", until == null ? null : until.toString()));
  }

  private int undoRange(ObjectNode body) {
    Api api = api();
    ObjectNode answer = object();
    ArrayNode undos = answer.putArray("items");
    int status = 0;
    for (JsonNode made : api.post("/v1/undo", body).path("items")) {
      JsonNode undo = wait.follow(api, made);
      undos.add(undo);
      status = Math.max(status, wait.exitStatus(undo));
    }
    json.print(
        terminal(),
        answer,
        () -> {
          undos.forEach(this::printOneOfRange);
          if (undos.isEmpty()) {
            terminal().line("Nothing that " + agent + " committed in that time is left to undo.");
          }
        });
    return status;
  }

  private void printOneOfRange(JsonNode undo) {
    new ProposalText(terminal(), undo).brief();
    String place =
        undo.hasNonNull("tenant")
            ? ", in "
                + undo.path("tenant").asText()
                + (undo.hasNonNull("workspace") ? " / " + undo.path("workspace").asText() : "")
            : "";
    terminal()
        .line(
            "  It is for " + Nouns.count(undo.path("undoes_all").size(), "proposal") + place + ".");
  }
}
