package dev.countersign.cli.audit;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.Ranges;
import dev.countersign.audit.records.StrayRecords;
import dev.countersign.cli.shell.JsonOption;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "acknowledge",
    description =
        "Adds a signed event that names the stray records on the audit topic, so that verify passes"
            + " and lists them. A later one fails it again.",
    footer = "  countersign audit acknowledge --reason \"A test producer used the wrong topic\"")
final class AcknowledgeCommand extends LogCommand {
  @Mixin private ReasonOption reason;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException, SQLException {
    String why = reason.text();
    TrustedKeys keys = keys();
    Ranges offsets;
    try (Connection connection = connect(settings());
        ProgressLine progress = new ProgressLine(terminal(), "Reading the log")) {
      offsets = StrayRecords.acknowledge(connection, topic(progress), keys, actor(), why);
    }
    json.print(
        terminal(),
        Map.of("offsets", offsets),
        () ->
            terminal()
                .line(
                    offsets.isEmpty()
                        ? "The topic has no stray record to acknowledge."
                        : "Acknowledged %s, at offset %s."
                            .formatted(count(offsets.size(), "stray record"), offsets.inWords())));
    return 0;
  }
}
