package dev.countersign.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.ExportWriter;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Writes the log as JSON Lines, which verify with only the public key.",
    footer = "  countersign audit export --since 2027-01-01 > audit.jsonl")
final class ExportCommand extends LogCommand {
  private static final int BUFFER_BYTES = 1 << 16;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Start here: a time, or an age such as 2h.")
  private @Nullable Instant since;

  @Option(names = "--until", paramLabel = "TIME", description = "Stop after this time.")
  private @Nullable Instant until;

  @Option(names = "--redact", description = "Leave out the records. The file still verifies.")
  private boolean redact;

  /** An export is JSON either way. */
  @Mixin private JsonOption json;

  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream(2 * BUFFER_BYTES);

  @Override
  public Integer call() throws IOException {
    if (since != null && until != null && until.isBefore(since)) {
      throw Failure.usage("--until is before --since. Swap them.");
    }
    TrustedKeys keys = keys();
    ExportWriter export = new ExportWriter(since, until, redact, this::write);
    boolean watched = ProgressLine.errorIsTerminal() && System.console() == null;
    AuditLog.Extent extent;
    try (ProgressLine progress = new ProgressLine(terminal(), "Exporting", watched)) {
      extent = topic(progress).read(keys, export, this::warn);
    }
    flush();
    if (extent.open()) {
      throw Failure.refused(
          "The export stops at seq %d: no trusted key signed what follows. Run `countersign audit verify`."
              .formatted(extent.lastSeq()));
    }
    if (export.missing() > 0) {
      throw Failure.refused(
          "The export lacks %s that no notice accounts for. Run `countersign audit verify`."
              .formatted(count(export.missing(), "record")));
    }
    if (export.written() == 0) {
      terminal()
          .note("The log has no events" + (extent.lastSeq() > 0 ? " in that range." : " yet."));
    }
    return 0;
  }

  private void write(String line) {
    buffer.writeBytes(line.getBytes(UTF_8));
    buffer.write('\n');
    if (buffer.size() >= BUFFER_BYTES) {
      flush();
    }
  }

  private void flush() {
    PrintStream out = terminal().out();
    out.write(buffer.toByteArray(), 0, buffer.size());
    buffer.reset();
    if (out.checkError()) {
      throw Failure.refused(
          "The export is incomplete: its output was closed, or the disk is full.");
    }
  }
}
