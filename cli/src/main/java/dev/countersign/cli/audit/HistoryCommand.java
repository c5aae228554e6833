package dev.countersign.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.ProposalEvents;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "history",
    description = "Tells one proposal's story from the log alone.",
    footer = "  countersign audit history 0b9f41c2")
final class HistoryCommand extends LogCommand {
  private record Step(
      long seq,
      String type,
      @Nullable String proposalId,
      boolean erased,
      @Nullable JsonNode record) {}

  private record Story(String id, List<Step> events) {}

  @Parameters(paramLabel = "ID", description = "The proposal's id, or a unique start of it.")
  private String id;

  @Option(names = "--file", paramLabel = "FILE", description = "An export, in place of the topic.")
  private @Nullable Path file;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException {
    if (!id.matches("[0-9a-fA-F-]+")) {
      throw Failure.usage("That is not a proposal's id. Give it, or its first characters.");
    }
    TrustedKeys keys = keys();
    List<Event> events;
    try (ProgressLine progress = new ProgressLine(terminal(), "Searching")) {
      events = ProposalEvents.of(log(file, progress), keys, id, this::warn);
    }
    String whole = Objects.requireNonNull(events.get(0).proposalId());
    if (json.wanted()) {
      terminal().json(new Story(whole, events.stream().map(HistoryCommand::step).toList()));
    } else {
      terminal().line("Proposal " + whole);
      events.forEach(event -> tell(whole, event));
    }
    return 0;
  }

  private static Step step(Event event) {
    return new Step(
        event.seq(),
        event.type(),
        event.proposalId(),
        event.erased() != null,
        event.readable() == null ? null : event.fields());
  }

  private void tell(String whole, Event event) {
    if (event.readable() == null) {
      terminal().line("seq " + event.seq() + "  " + Narration.headline(event));
      return;
    }
    String start =
        "seq %d  %s  ".formatted(event.seq(), event.time().truncatedTo(ChronoUnit.SECONDS));
    if (whole.equals(event.proposalId())) {
      terminal().line(start + Narration.headline(event));
      Narration.details(event).forEach(line -> terminal().line("    " + line));
    } else {
      terminal().line(start + "its undo was proposed as " + event.proposalId());
    }
  }
}
