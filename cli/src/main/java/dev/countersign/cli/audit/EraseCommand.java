package dev.countersign.cli.audit;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.erasure.Eraser;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.platform.kafka.ErasureLimits;
import dev.countersign.platform.kafka.KafkaClients;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Removes one person from the record. */
@Command(
    name = "erase",
    description = {
      "Removes one person from the record: their row, the rows that cascade from it, and the text that"
          + " holds their personal values. The log gets a signed notice.",
      "It changes nothing in the application's tables, and cannot be undone."
    },
    footer = "  countersign erase customer id=40 --reason \"Request 17\" --dry-run")
public final class EraseCommand extends LogCommand {
  private record Report(
      boolean dryRun, @JsonUnwrapped Eraser.Result erased, List<String> mendTopics) {}

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table of the person's row.")
  private String table;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "KEY=VALUE",
      description =
          "The row's primary key, or other values that only it has. Values given beside the key are"
              + " looked for too.")
  private List<String> pairs;

  @Mixin private ReasonOption reason;

  @Option(names = "--dry-run", description = "Only say what would go.")
  private boolean dryRun;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException, SQLException {
    Eraser.Request request = new Eraser.Request(table, key(), reason.text(), actor(), dryRun);
    TrustedKeys keys = keys();
    Settings settings = settings(SettingsFile.Part.KAFKA);
    Report report;
    try (Connection connection = connect(settings);
        ProgressLine progress = new ProgressLine(terminal(), "Searching");
        Admin admin = KafkaClients.admin(settings.kafka())) {
      List<String> remedies =
          new ErasureLimits(settings.kafka(), settings.privacy().eraseWithin()).remedies(admin);
      report = new Report(dryRun, Eraser.run(connection, topic(progress), keys, request), remedies);
    }
    json.print(terminal(), report, () -> describe(report));
    boolean whole = report.erased().inline().isEmpty() && report.mendTopics().isEmpty();
    return dryRun || whole || report.erased().foundNothing() ? 0 : REFUSED;
  }

  private Map<String, String> key() {
    Map<String, String> key = new LinkedHashMap<>();
    for (String pair : pairs) {
      String[] halves = pair.split("=", 2);
      if (halves.length < 2 || halves[1].isBlank() || key.put(halves[0], halves[1]) != null) {
        throw Failure.usage("Name the row as COLUMN=VALUE, such as id=40, and each column once.");
      }
    }
    return key;
  }

  private void describe(Report report) {
    Eraser.Result result = report.erased();
    if (result.foundNothing()) {
      terminal()
          .line(
              "The record holds nothing of that row of %s. If no proposal ever changed it, its values are not known:"
                      .formatted(result.table())
                  + " give them too, as in email=ADDRESS.");
      return;
    }
    terminal().line(dryRun ? "Nothing was changed. This would be erased:" : "Erased:");
    result
        .rows()
        .forEach((name, n) -> terminal().line("  " + count(n, "committed change") + " of " + name));
    if (result.previewedRows() > 0) {
      terminal().line("  " + count(result.previewedRows(), "previewed change"));
    }
    result
        .others()
        .forEach((type, n) -> terminal().line("  text in " + count(n, type + " record")));
    for (String id : result.withdrawn()) {
      terminal().line("The open proposal " + id + (dryRun ? " would be" : " was") + " withdrawn.");
    }
    describeInline(result.inline());
    if (!report.mendTopics().isEmpty()) {
      terminal().line("Some topics keep records for longer than privacy.erase_within. Run:");
      report.mendTopics().forEach(command -> terminal().line("  " + command));
    } else if (!dryRun && result.inline().isEmpty()) {
      terminal()
          .line("Kafka drops its copies within privacy.erase_within, while the auditor runs.");
    }
  }
}
