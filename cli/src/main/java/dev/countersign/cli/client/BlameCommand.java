package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "blame",
    description =
        "Lists the proposals that changed a row, newest first, with who approved each and why.",
    footer = {
      "  countersign blame orders id=7",
      "  countersign blame public.order_line order_id=7 line_no=2"
    })
public final class BlameCommand extends ClientCommand {
  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "With its schema, unless only one has such a table.")
  private String table;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "KEY=VALUE",
      description = "Each column of the primary key.")
  private List<String> key;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most proposals to list. Default: 50.")
  private int limit = 50;

  @Option(names = "--all", description = "Print long values whole.")
  private boolean wholeValues;

  @Override
  public Integer call() {
    if (limit < 1 || limit == Integer.MAX_VALUE) {
      throw Failure.usage("--limit must be a whole number from 1 up.");
    }
    StringBuilder path = new StringBuilder("/v1/blame?table=" + Api.encode(table));
    for (String part : key) {
      String[] sides = part.split("=", 2);
      if (sides.length < 2 || sides[0].isEmpty()) {
        throw Failure.usage("'" + part + "' is not a column and its value. Write it as in id=7.");
      }
      path.append("&key.").append(Api.encode(sides[0])).append('=').append(Api.encode(sides[1]));
    }
    List<JsonNode> found = api().items(path.toString(), limit + 1);
    List<JsonNode> items = found.subList(0, Math.min(found.size(), limit));
    ObjectNode answer = object();
    answer.putArray("items").addAll(items);
    json.print(
        terminal(),
        answer,
        () -> {
          items.forEach(this::printItem);
          if (items.isEmpty()) {
            terminal().line("No proposal that you can see has changed this row.");
          }
        });
    if (found.size() > limit) {
      terminal().note("There are older ones. Raise --limit to see them.");
    }
    return 0;
  }

  private void printItem(JsonNode item) {
    terminal()
        .line(
            ProposalText.shortId(item)
                + "  "
                + item.path("committed_at").asText()
                + "  "
                + item.path("agent").asText());
    terminal().line("  " + ProposalText.headline(item) + ".");
    if (item.hasNonNull("intent")) {
      terminal()
          .line("  Claimed reason: " + ValueText.quoted(item.path("intent")) + " (not verified)");
    }
    new ProposalText(terminal(), item).decisions();
    if (item.hasNonNull("undoes")) {
      terminal().line("  It undoes " + item.path("undoes").asText() + ".");
    }
    if (item.hasNonNull("undone_by")) {
      terminal().line("  It was undone by " + item.path("undone_by").asText() + ".");
    }
    item.path("changes").forEach(new DiffText(terminal(), wholeValues)::row);
    terminal().line("");
  }
}
