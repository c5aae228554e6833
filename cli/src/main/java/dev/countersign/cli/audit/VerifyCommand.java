package dev.countersign.cli.audit;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Checkpoint;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.LogVerification;
import dev.countersign.audit.records.LogComparison;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.platform.settings.TextFile;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = "Checks the topic, or an export with no server running. Names the first bad seq.",
    footer =
        "  countersign audit verify --file audit.jsonl --checkpoint checkpoint.json --key audit.pem")
final class VerifyCommand extends LogCommand {
  private record Report(
      boolean ok,
      @JsonUnwrapped LogVerification.Result log,
      LogComparison.@Nullable Result database) {}

  @Option(names = "--file", paramLabel = "FILE", description = "An export, in place of the topic.")
  private @Nullable Path file;

  @Option(
      names = "--checkpoint",
      paramLabel = "FILE",
      description = "From `audit checkpoint`: the log must still hold that event.")
  private @Nullable Path checkpointFile;

  @Option(
      names = "--against-database",
      description = "Also compare the log with the record tables, in both directions.")
  private boolean againstDatabase;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException, SQLException {
    TrustedKeys keys = keys();
    Checkpoint checkpoint = checkpointFile == null ? null : checkpoint(checkpointFile);
    Report report;
    try (ProgressLine progress = new ProgressLine(terminal(), "Verifying")) {
      AuditLog log = log(file, progress);
      if (againstDatabase) {
        report = compare(log, keys, checkpoint);
      } else {
        LogVerification.Result chain = LogVerification.of(log, keys, checkpoint, event -> {});
        report = new Report(chain.flaw() == null, chain, null);
      }
    }
    json.print(terminal(), report, () -> describe(report));
    return report.ok() ? 0 : REFUSED;
  }

  private Report compare(AuditLog log, TrustedKeys keys, @Nullable Checkpoint checkpoint)
      throws SQLException {
    try (Connection connection = connect(settings())) {
      LogComparison comparison = new LogComparison(connection, file == null);
      if (log instanceof AuditTopic topic) {
        topic.awaitVisible(comparison.logged());
      }
      LogVerification.Result chain = LogVerification.of(log, keys, checkpoint, comparison);
      LogComparison.Result tables = comparison.finish();
      return new Report(chain.flaw() == null && tables.differences() == 0, chain, tables);
    }
  }

  private static Checkpoint checkpoint(Path path) {
    JsonNode read;
    try {
      read = Json.MAPPER.readTree(TextFile.read(path));
    } catch (JsonProcessingException e) {
      read = Json.MAPPER.missingNode();
    }
    if (!read.path("seq").isIntegralNumber()
        || !read.path("hash").isTextual()
        || !read.path("signature").isTextual()) {
      throw Failure.usage(
          path + " is not a checkpoint. Give the file that `countersign audit checkpoint` wrote.");
    }
    return new Checkpoint(
        read.path("seq").asLong(), read.path("hash").asText(), read.path("signature").asText());
  }

  private void describe(Report report) {
    LogVerification.Result log = report.log();
    Flaw flaw = log.flaw();
    if (flaw != null) {
      terminal().line("FAILED at " + flaw + ".");
    }
    terminal()
        .line(
            log.events() == 0
                ? "The log has no signed events."
                : "%s: seq %d to %d, %s under %s."
                    .formatted(
                        flaw == null ? "The audit log is intact" : "Signed and unbroken",
                        log.firstSeq(),
                        log.lastSeq(),
                        count(log.events(), "event"),
                        count(log.signatures(), "signature")));
    if (log.firstSeq() > 1) {
      terminal().line("This is a range: what came before seq " + log.firstSeq() + " is not in it.");
    }
    if (log.withheld() > 0) {
      terminal().line("Records withheld: " + log.withheld() + ".");
    }
    if (log.erased() > 0) {
      terminal().line("Records erased or expired under a signed notice: " + log.erased() + ".");
    }
    for (LogVerification.Acknowledged each : log.acknowledged()) {
      terminal()
          .line(
              "Stray records at offset %s, acknowledged by %s in seq %d: %s"
                  .formatted(each.offsets().inWords(), each.by(), each.seq(), each.reason()));
    }
    if (flaw == null) {
      terminal()
          .line(
              checkpointFile == null
                  ? "Only a --checkpoint kept elsewhere can show that no end was cut off."
                  : "It agrees with the checkpoint.");
    }
    if (report.database() != null) {
      describe(report.database());
    }
  }

  private void describe(LogComparison.Result tables) {
    terminal()
        .line(
            tables.differences() == 0
                ? "It agrees with the database: " + count(tables.matched(), "record") + "."
                : "FAILED: " + count(tables.differences(), "difference") + " from the database.");
    for (LogComparison.Difference each : tables.first()) {
      terminal()
          .line(
              "  %s%s, record_id %d: %s"
                  .formatted(
                      each.seq() == null ? "" : "seq " + each.seq() + ", ",
                      each.type(),
                      each.recordId(),
                      each.reason()));
    }
    if (tables.differences() > tables.first().size()) {
      terminal().line("  and " + (tables.differences() - tables.first().size()) + " more");
    }
    if (tables.waiting() > 0) {
      terminal()
          .line(
              (file == null ? "Not logged yet, which is lag: " : "Outside this export: ")
                  + count(tables.waiting(), "record")
                  + ".");
    }
    if (tables.reconciled() > 0) {
      terminal()
          .line("Lost in a restore and reconciled: " + count(tables.reconciled(), "record") + ".");
    }
  }
}
