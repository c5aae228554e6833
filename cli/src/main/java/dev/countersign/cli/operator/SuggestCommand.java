package dev.countersign.cli.operator;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.admin.policy.PolicySuggestions;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.text.Nouns;
import dev.countersign.store.records.Policies;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "suggest",
    description = {
      "Drafts approve rules from what people approved and declined. Nothing is recorded.",
      "A draft keeps within the bounds that people approved, has a budget, and would have approved nothing that they declined or undid."
    },
    footer = "  countersign policy suggest --since 7d")
final class SuggestCommand extends OperatorCommand {
  @Option(
      names = "--since",
      defaultValue = "30d",
      paramLabel = "TIME",
      description = "Learn from approvals since then, such as 2027-01-02 or 7d. Default: 30d.")
  private Instant since;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws SQLException {
    try (Connection connection = connect(settings())) {
      Policy policy = Policies.current(connection).policy();
      PolicySuggestions.Report report =
          new PolicySuggestions(connection, PolicyCheck.of(connection, policy).catalog())
              .since(since, policy);
      json.print(terminal(), report, () -> describe(report));
      return 0;
    }
  }

  /** The output is YAML, with everything but the rules in comments. */
  private void describe(PolicySuggestions.Report report) {
    for (PolicySuggestions.Suggestion item : report.items()) {
      terminal()
          .line(
              "# For %s, after its other rules. It would have saved %s."
                  .formatted(item.agent(), Nouns.count(item.reviewsSaved(), "review")));
      if (!item.unbounded().isEmpty()) {
        terminal().line("# It allows any value in " + String.join(", ", item.unbounded()) + ".");
      }
      String lead = "- ";
      for (Map.Entry<String, JsonNode> key : item.rule().properties()) {
        terminal().line(lead + key.getKey() + ": " + flow(key.getValue()));
        lead = "  ";
      }
      terminal().line("");
    }
    report.withheld().forEach(why -> terminal().line("# Not suggested: " + why));
    terminal()
        .line(
            report.items().isEmpty()
                ? "# Nothing to suggest. A rule takes five alike changes that people approved, and none like them that they declined."
                : "# Paste what you agree with into countersign.yaml, then run `countersign policy test` and `policy apply`.");
  }

  private static String flow(JsonNode value) {
    if (value.isObject()) {
      return value
          .propertyStream()
          .map(key -> key.getKey() + ": " + flow(key.getValue()))
          .collect(Collectors.joining(", ", "{", "}"));
    }
    return value.isArray()
        ? value.valueStream().map(SuggestCommand::flow).collect(Collectors.joining(", ", "[", "]"))
        : value.toString();
  }
}
