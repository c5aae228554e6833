package dev.countersign.cli.audit;

import dev.countersign.model.Failure;
import picocli.CommandLine.Option;

/** The reason that an operator gives, which the log keeps for good. */
final class ReasonOption {
  private static final int LONGEST = 1000;

  @Option(
      names = "--reason",
      required = true,
      paramLabel = "TEXT",
      description = "Why. The log keeps it for good, so leave personal data out.")
  private String reason;

  String text() {
    if (reason.isBlank() || reason.length() > LONGEST) {
      throw Failure.usage("Give a --reason of 1 to " + LONGEST + " characters.");
    }
    return reason;
  }
}
