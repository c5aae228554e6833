package dev.countersign.cli.audit;

import dev.countersign.audit.log.AuditLog;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "checkpoint",
    description = "Prints the log's signed end. Kept elsewhere, it shows a later cut or rewrite.",
    footer = "  countersign audit checkpoint > checkpoint.json")
final class CheckpointCommand extends LogCommand {
  /** A checkpoint is JSON either way. */
  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException {
    terminal()
        .json(
            topic(AuditLog.Progress.NONE)
                .checkpoint(keys())
                .orElseThrow(
                    () ->
                        Failure.refused(
                            "The log has no event that a trusted key signed. Check that the auditor runs.")));
    return 0;
  }
}
