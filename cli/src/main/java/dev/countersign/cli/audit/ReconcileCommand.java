package dev.countersign.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.records.Divergence;
import dev.countersign.cli.shell.JsonOption;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "reconcile",
    description =
        "After a restore or a lossy failover: lists what the log has and the database lost,"
            + " records that, and lets commits go on.",
    footer = "  countersign audit reconcile --dry-run")
final class ReconcileCommand extends LogCommand {
  @Option(names = "--dry-run", description = "Only list the loss.")
  private boolean dryRun;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException, SQLException {
    TrustedKeys keys = keys();
    Divergence.Loss loss;
    try (Connection connection = connect(settings());
        ProgressLine progress = new ProgressLine(terminal(), "Reading the log")) {
      loss = Divergence.reconcile(connection, topic(progress), keys, actor(), dryRun);
    }
    json.print(terminal(), loss, () -> describe(loss));
    return 0;
  }

  private void describe(Divergence.Loss loss) {
    if (loss.events() == 0) {
      terminal().line("Nothing to reconcile: the auditor found no event that the database lost.");
      return;
    }
    terminal().line("The database lost " + count(loss.events(), "record") + ": " + loss.records());
    for (Divergence.LostProposal proposal : loss.proposals()) {
      String end =
          proposal.loggedState() == null ? "was still open" : "was " + proposal.loggedState();
      terminal()
          .line(
              "  seq %d  proposal %s %s%s"
                  .formatted(
                      proposal.seq(),
                      proposal.id(),
                      end,
                      proposal.rows() > 0 ? ", with " + count(proposal.rows(), "row") : ""));
    }
    if (!loss.adminEvents().isEmpty()) {
      terminal()
          .line(
              "These were undone by the restore. Do again those that should hold, such as a revocation:");
    }
    for (JsonNode event : loss.adminEvents()) {
      String action = event.path("action").asText();
      terminal()
          .line(
              "  %s  %s by %s  %s"
                  .formatted(
                      event.path("at").asText(),
                      action,
                      event.path("actor").asText(),
                      action.equals("policy_apply") ? "" : event.path("detail")));
    }
    terminal()
        .line(
            dryRun
                ? "Nothing was changed. To put the lost rows back, run `countersign audit replay` into this database before you reconcile."
                : "Recorded. These proposals have failed as history_diverged and cannot run again; others may commit.");
  }
}
