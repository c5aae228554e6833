package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.cli.shell.BaseCommand;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * A command that calls the HTTP API with COUNTERSIGN_TOKEN. bin/countersign starts these with only
 * picocli, Jackson and Countersign's own jars.
 */
public abstract class ClientCommand extends BaseCommand {
  @Mixin protected JsonOption json;

  @Option(
      names = "--url",
      paramLabel = "URL",
      order = 91,
      description =
          "The server. Default: COUNTERSIGN_URL, else http://127.0.0.1:8420. The token is taken from COUNTERSIGN_TOKEN.")
  private @Nullable String url;

  protected final Api api() {
    return Api.at(
        url != null
            ? url
            : invocation().variable("COUNTERSIGN_URL").orElse("http://127.0.0.1:8420"),
        invocation()
            .variable("COUNTERSIGN_TOKEN")
            .orElseThrow(
                () ->
                    Failure.usage(
                        "COUNTERSIGN_TOKEN is not set. Set it to a token from `countersign token create`.")),
        problem -> json.print(terminal(), problem, () -> {}));
  }

  protected static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** The route of a proposal, from its id or the start of one. */
  protected static String proposalPath(String id) {
    if (!id.matches("[0-9a-fA-F][0-9a-fA-F-]{0,35}")) {
      throw Failure.usage(
          "'"
              + id
              + "' is not a proposal's id, or the start of one. `countersign pending` lists them.");
    }
    return "/v1/proposals/" + id;
  }

  /** Prints a proposal in brief. */
  protected final void print(JsonNode proposal) {
    json.print(terminal(), proposal, () -> new ProposalText(terminal(), proposal).brief());
  }

  /** Prints an answer that has {@code ok}, and returns the exit status. */
  protected final int printChecked(JsonNode answer, Runnable text) {
    if (answer.path("ok").asBoolean()) {
      json.print(terminal(), answer, text);
      return 0;
    }
    json.print(
        terminal(),
        answer,
        () -> terminal().note("countersign: " + String.join("\n", ProblemText.lines(answer))));
    return REFUSED;
  }
}
