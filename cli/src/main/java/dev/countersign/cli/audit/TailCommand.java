package dev.countersign.cli.audit;

import dev.countersign.audit.chain.Checkpoint;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.ExportLine;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.apache.kafka.common.errors.InterruptException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tail",
    description = "Prints the last events, then each new one until Ctrl-C.",
    footer = "  countersign audit tail -n 50")
final class TailCommand extends LogCommand {
  private static final int SHORT_ID = 8;
  private static final int TIME_WIDTH = "2000-01-01T00:00:00Z".length();

  @Option(
      names = {"-n", "--lines"},
      paramLabel = "N",
      description = "How many past events to start with. Default: 10.")
  private int lines = 10;

  @Option(names = "--no-follow", description = "Stop at the end of the log.")
  private boolean once;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException {
    if (lines < 0) {
      throw Failure.usage("--lines cannot be negative. Give 0 for new events alone.");
    }
    TrustedKeys keys = keys();
    AuditTopic topic = topic(AuditLog.Progress.NONE);
    long end = topic.checkpoint(keys).map(Checkpoint::seq).orElse(0L);
    invocation().catchSignals().run();
    AuditLog.Reader printer =
        new AuditLog.Reader() {
          private long seen;

          @Override
          public void event(Event event) {
            seen = event.seq();
            if (seen > end - lines && !(once && seen > end)) {
              print(event);
            }
          }

          @Override
          public boolean isDone() {
            return (once && seen >= end) || terminal().out().checkError();
          }
        };
    try {
      topic.follow(lines, keys, printer, this::warn);
    } catch (InterruptException stopped) {
      Thread.interrupted();
    }
    return 0;
  }

  private void print(Event event) {
    if (json.wanted()) {
      terminal().out().println(new ExportLine(event, false).text());
      return;
    }
    String id = Objects.requireNonNullElse(event.proposalId(), " ".repeat(SHORT_ID));
    terminal()
        .line(
            "%d  %s  %s  %s"
                .formatted(
                    event.seq(),
                    event.readable() == null
                        ? " ".repeat(TIME_WIDTH)
                        : event.time().truncatedTo(ChronoUnit.SECONDS),
                    id.substring(0, SHORT_ID),
                    Narration.headline(event)));
  }
}
