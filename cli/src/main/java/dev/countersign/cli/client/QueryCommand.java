package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.text.Nouns;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "query",
    description = "Runs one SELECT as the agent, read-only.",
    footer = "  countersign query 'SELECT id, status FROM orders WHERE customer_id = $1' -p 7")
public final class QueryCommand extends ClientCommand {
  /** The server may queue a statement and then run it up to its timeout. */
  static final Duration PATIENCE = Duration.ofMinutes(2);

  @Mixin private SqlInput input;

  @Option(
      names = "--max-rows",
      paramLabel = "N",
      order = 10,
      description = "Return at most this many rows.")
  private @Nullable Integer maxRows;

  @Override
  public Integer call() throws IOException {
    ObjectNode body =
        SqlInput.single(
            input.body(terminal().in()), "A query is one statement. Run each by itself.");
    if (maxRows != null) {
      body.put("max_rows", maxRows);
    }
    JsonNode answer = api().waiting(PATIENCE).post("/v1/query", body);
    return printChecked(
        answer,
        () -> {
          JsonNode rows = answer.path("rows");
          ValueText.table(terminal(), "", rows);
          terminal()
              .note(
                  Nouns.count(rows.size(), "row")
                      + (answer.path("truncated").asBoolean()
                          ? "; there are more. Narrow the query, or page through it."
                          : ""));
        });
  }
}
