package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "leave-out",
    description = {
      "Makes a proposal's next revision without some rows and their side effects.",
      "The new revision needs its own approval. Only rows that a statement updates or deletes can be left out."
    },
    footer = {
      "  countersign leave-out 0b9f41c2 --digest 9c1e... public.price id=3 id=7",
      "  countersign leave-out 0b9f41c2 --digest 9c1e... public.order_line order_id=7 line_no=2"
    })
public final class LeaveOutCommand extends ClientCommand {
  @Parameters(
      index = "0",
      paramLabel = "ID",
      description = "The proposal's id, or a unique start of it.")
  private String id;

  @Parameters(index = "1", paramLabel = "TABLE", description = "The rows' table, with its schema.")
  private String table;

  @Parameters(
      index = "2..*",
      arity = "1..*",
      paramLabel = "KEY=VALUE",
      description =
          "Each column of a row's primary key. A column that is named again starts the next row.")
  private List<String> keys;

  @Option(
      names = "--digest",
      required = true,
      paramLabel = "D",
      description = "As `countersign show` prints it. It names the revision that you read.")
  private String digest;

  @Mixin private WaitOption wait;

  @Override
  public Integer call() {
    ObjectNode body = object().put("digest", digest.strip());
    ArrayNode rows = body.putArray("rows");
    ObjectNode key = null;
    for (String pair : keys) {
      String[] parts = pair.split("=", 2);
      if (parts.length != 2) {
        throw Failure.usage("'" + pair + "' must be a column and its value, such as id=7.");
      }
      if (key == null || key.has(parts[0])) {
        key = rows.addObject().put("table", table).putObject("key");
      }
      key.put(parts[0], parts[1]);
    }
    Api api = api();
    JsonNode asked = api.post(proposalPath(id) + "/leave-out", body);
    JsonNode proposal = wait.follow(api, asked);
    print(proposal);
    if (proposal.hasNonNull("review") && proposal.path("left_out").equals(asked.path("left_out"))) {
      terminal().note("countersign: " + proposal.at("/review/why").asText());
      return REFUSED;
    }
    return wait.exitStatus(proposal);
  }
}
