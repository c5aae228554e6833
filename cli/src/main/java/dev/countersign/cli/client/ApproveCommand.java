package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "approve",
    description = "Approves the effect that you read, and waits for the commit.",
    footer = "  countersign approve 0b9f41c2 --digest 9c1e...")
public final class ApproveCommand extends ClientCommand {
  @Parameters(paramLabel = "ID", description = "The proposal's id, or a unique start of it.")
  private String id;

  @Option(
      names = "--digest",
      required = true,
      paramLabel = "D",
      description = "As `countersign show` prints it. It ties the approval to those rows.")
  private String digest;

  @Option(
      names = "--binding",
      paramLabel = "KIND",
      description =
          "exact (the default); same_rows, to let a busy number move by the approved amount; or these_rows,"
              + " to commit the rows that you read although more may match by then.")
  private @Nullable String binding;

  @Option(names = "--comment", paramLabel = "TEXT", description = "Kept with the decision.")
  private @Nullable String comment;

  @Mixin private WaitOption wait;

  @Override
  public Integer call() {
    String path = proposalPath(id);
    ObjectNode body =
        object().put("digest", digest.strip()).put("binding", binding).put("comment", comment);
    Api api = api();
    JsonNode proposal = wait.follow(api, api.post(path + "/approve", body));
    print(proposal);
    if (proposal.path("state").asText().equals("awaiting_review")
        && !proposal.path("effect").path("digest").asText().equals(digest.strip())) {
      terminal()
          .note(
              "countersign: Nothing was committed: the proposal has a new revision. Read it with `countersign show "
                  + id
                  + "`.");
      return REFUSED;
    }
    return wait.exitStatus(proposal);
  }
}
