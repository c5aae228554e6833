package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.Reversibility;
import dev.countersign.model.proposal.WaitingFor;
import dev.countersign.model.text.Nouns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A proposal from the API, in words. What the agent wrote is always marked as such. */
public final class ProposalText {
  /** The id's first two groups: its minute and 32 random bits. */
  private static final int SHORT_ID = 13;

  private final Terminal terminal;
  private final JsonNode proposal;
  private final String state;

  public ProposalText(Terminal terminal, JsonNode proposal) {
    this.terminal = terminal;
    this.proposal = proposal;
    this.state = proposal.path("state").asText();
  }

  public static String shortId(JsonNode proposal) {
    String id = proposal.path("id").asText();
    return id.substring(0, Math.min(id.length(), SHORT_ID));
  }

  public static String headline(JsonNode proposal) {
    if (proposal.hasNonNull("headline")) {
      return proposal.path("headline").asText();
    }
    return proposal.hasNonNull("effect")
        ? "Changes " + Nouns.count(proposal.path("effect").path("rows").asLong(), "row")
        : "";
  }

  /** The state, the effect's counts, and why it ended if it did not commit. */
  public void brief() {
    terminal.line(state + " " + proposal.path("id").asText());
    if (proposal.hasNonNull("effect")) {
      terminal.line("  " + headline(proposal) + ".");
    }
    decisions();
    problem();
    for (JsonNode statement : proposal.path("statements")) {
      returning(statement);
    }
    if (state.equals("awaiting_review")) {
      terminal.line("  It waits for a person: countersign show " + shortId(proposal));
    } else if (state.equals("received") || state.equals("approved")) {
      waitingFor().ifPresent(why -> terminal.line("  " + why));
      terminal.line("  It has not ended yet. To follow it: countersign show " + shortId(proposal));
    }
  }

  /** All but the rows. */
  void whole() {
    if (proposal.hasNonNull("effect")) {
      terminal.line(headline(proposal) + ".");
      terminal.line("");
    }
    terminal.table("", facts());
    problem();
    decisions();
    int number = 0;
    for (JsonNode statement : proposal.path("statements")) {
      statement(++number, statement);
    }
    List<List<String>> counts = new ArrayList<>();
    for (JsonNode table : proposal.path("effect").path("tables")) {
      counts.add(
          List.of(
              table.path("operation").asText("change"),
              Nouns.count(table.path("rows").asLong(), "row"),
              table.path("table").asText("(tables that the agent cannot see)"),
              table.path("side_effect").asBoolean() ? "side effect" : ""));
    }
    if (!counts.isEmpty()) {
      terminal.line("");
      terminal.line("Effect");
      terminal.table("  ", counts);
    }
    if (proposal.path("effect").hasNonNull("schema_change")) {
      schemaChange(proposal.path("effect").path("schema_change"));
    }
  }

  /** A schema change's differences, old to new. */
  private void schemaChange(JsonNode change) {
    terminal.line("");
    terminal.line("Schema of " + change.path("table").asText());
    for (JsonNode difference : change.path("differences")) {
      String what =
          difference.path("kind").asText() + " " + difference.path("name").asText() + ": ";
      if (difference.hasNonNull("old")) {
        terminal.line("  - " + what + difference.path("old").asText());
      }
      if (difference.hasNonNull("new")) {
        terminal.line("  + " + what + difference.path("new").asText());
      }
    }
  }

  void nextStep() {
    if (state.equals("awaiting_review") && proposal.hasNonNull("review")) {
      terminal.line("");
      terminal.line(
          "To approve: countersign approve "
              + shortId(proposal)
              + " --digest "
              + proposal.path("effect").path("digest").asText());
      terminal.line("To decline: countersign decline " + shortId(proposal) + " --comment 'why'");
    }
  }

  private List<List<String>> facts() {
    List<List<String>> facts = new ArrayList<>();
    add(facts, "Proposal", proposal.path("id"));
    String cause =
        proposal.hasNonNull("cause")
            ? " (" + proposal.path("cause").asText().replace('_', ' ') + ")"
            : "";
    facts.add(List.of("State", state + ", revision " + proposal.path("revision").asText() + cause));
    waitingFor().ifPresent(why -> facts.add(List.of("Waiting", why)));
    add(facts, "Agent", proposal.path("agent"));
    add(facts, "On behalf of", proposal.path("on_behalf_of"));
    add(facts, "Tenant", proposal.path("tenant"));
    add(facts, "Workspace", proposal.path("workspace"));
    add(facts, "Undoes", proposal.path("undoes"));
    add(facts, "Made", proposal.path("created_at"));
    if (state.equals("awaiting_review") || state.equals("approved")) {
      add(facts, "Expires", proposal.path("expires_at"));
    }
    add(facts, "Why a person", proposal.path("review").path("why"));
    if (proposal.hasNonNull("reversible") && !state.equals("committed")) {
      Reversibility reversible =
          Json.MAPPER.convertValue(proposal.get("reversible"), Reversibility.class);
      facts.add(List.of("Undo", reversible.verdict().sentence()));
      reversible.notRestored().forEach(item -> facts.add(List.of("", item.sentence())));
    }
    add(facts, "Digest", proposal.path("effect").path("digest"));
    if (proposal.hasNonNull("intent")) {
      facts.add(
          List.of("Agent's claim", ValueText.quoted(proposal.path("intent")) + " (not verified)"));
    }
    return facts;
  }

  private Optional<String> waitingFor() {
    return Coded.find(WaitingFor.class, proposal.path("waiting_for").asText())
        .map(WaitingFor::explanation);
  }

  private static void add(List<List<String>> facts, String label, JsonNode value) {
    if (value.isTextual()) {
      facts.add(List.of(label, value.textValue()));
    }
  }

  private void problem() {
    if (proposal.hasNonNull("problem")) {
      ProblemText.lines(proposal.path("problem")).forEach(line -> terminal.line("  " + line));
    }
  }

  void decisions() {
    if (proposal.path("left_out").asInt() > 0) {
      terminal.line("  " + Nouns.count(proposal.path("left_out").asInt(), "row") + " left out.");
    }
    for (JsonNode decision : proposal.path("decisions")) {
      String verb =
          switch (decision.path("decision").asText()) {
            case "approve" -> "Approved";
            case "leave_out" -> "Narrowed";
            default -> "Declined";
          };
      String revision =
          proposal.path("revision").asInt() > 1
              ? " in revision " + decision.path("revision").asText()
              : "";
      String comment =
          decision.hasNonNull("comment") ? ": " + ValueText.quoted(decision.path("comment")) : ".";
      terminal.line("  " + verb + " by " + decision.path("by").asText() + revision + comment);
    }
  }

  /** Each line of SQL stands behind a bar, so that it cannot pass for part of the diff. */
  private void statement(int number, JsonNode statement) {
    terminal.line("");
    terminal.line(
        "Statement "
            + number
            + (statement.hasNonNull("row_count")
                ? ", " + Nouns.count(statement.path("row_count").asLong(), "row")
                : ""));
    for (String line : statement.path("sql").asText().split("\r?\n", -1)) {
      terminal.line("  | " + line.replace("\t", "    "));
    }
    int parameter = 0;
    for (JsonNode value : statement.path("params")) {
      boolean secret =
          ValueText.texts(statement.path("secret_params")).contains(Integer.toString(++parameter));
      terminal.line("  $" + parameter + " = " + (secret ? "(secret)" : ValueText.quoted(value)));
    }
    returning(statement);
  }

  private void returning(JsonNode statement) {
    if (!statement.path("returning").isEmpty()) {
      terminal.line(state.equals("committed") ? "  Returned:" : "  Returned in the dry run:");
      ValueText.table(terminal, "    ", statement.path("returning"));
    }
  }
}
