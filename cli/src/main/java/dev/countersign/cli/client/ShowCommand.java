package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import dev.countersign.model.text.Nouns;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description =
        "Shows a proposal and, to a reviewer, the rows that stand out and every row that it changes.",
    footer = "  countersign show 0b9f41c2")
public final class ShowCommand extends ClientCommand {
  private static final int USUAL_ROWS = 1000;
  private static final int MOST_HIGHLIGHTS = 20;

  @Parameters(paramLabel = "ID", description = "The proposal's id, or a unique start of it.")
  private String id;

  @Option(names = "--all", description = "Show more than 1,000 rows, and long values whole.")
  private boolean all;

  @Override
  public Integer call() {
    String path = proposalPath(id);
    Api api = api();
    JsonNode proposal = api.get(path);
    List<JsonNode> changes = null;
    List<JsonNode> highlights = List.of();
    // The digest that is shown must be that of the rows that are shown.
    for (JsonNode read = null; proposal.hasNonNull("effect") && !sameEffect(read, proposal); ) {
      read = proposal;
      path = proposalPath(proposal.path("id").asText());
      changes = changes(api, path);
      highlights = changes == null ? List.of() : api.items(path + "/highlights", MOST_HIGHLIGHTS);
      proposal = api.get(path);
    }
    if (json.wanted()) {
      ObjectNode whole = (ObjectNode) proposal;
      if (changes != null) {
        whole.putArray("changes").addAll(changes);
        whole.putArray("highlights").addAll(highlights);
      }
      terminal().json(whole);
    } else {
      describe(proposal, changes, highlights);
    }
    return 0;
  }

  private static boolean sameEffect(@Nullable JsonNode before, JsonNode after) {
    return before != null
        && before.path("revision").equals(after.path("revision"))
        && before.path("effect").equals(after.path("effect"));
  }

  /** Null for an agent, which may not see rows. */
  private @Nullable List<JsonNode> changes(Api api, String path) {
    try {
      return api.quietly()
          .items(path + "/changes", all || json.wanted() ? Integer.MAX_VALUE : USUAL_ROWS);
    } catch (Failure e) {
      if (e.getCause() instanceof Api.Answered answered && answered.isForbiddenOrMissing()) {
        return null;
      }
      throw e;
    }
  }

  private void describe(
      JsonNode proposal, @Nullable List<JsonNode> changes, List<JsonNode> highlights) {
    ProposalText text = new ProposalText(terminal(), proposal);
    text.whole();
    if (changes != null) {
      DiffText diff = new DiffText(terminal(), all);
      diff.highlights(highlights);
      diff.print(changes);
      long unseen = proposal.path("effect").path("rows").asLong() - changes.size();
      if (unseen > 0) {
        terminal().line("");
        terminal()
            .line(
                changes.isEmpty()
                    ? "The previewed rows are no longer kept."
                    : "Not shown: " + Nouns.count(unseen, "more row") + ". Add --all to see them.");
      }
    }
    text.nextStep();
  }
}
