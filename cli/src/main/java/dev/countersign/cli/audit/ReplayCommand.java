package dev.countersign.cli.audit;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.replay.ErasedRow;
import dev.countersign.audit.replay.Replay;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.cli.shell.TimeArgument;
import dev.countersign.model.Failure;
import dev.countersign.store.DatabaseUrl;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description =
        "Applies the committed changes to another database and advances its sequences. Safe to repeat.",
    footer =
        "  countersign audit replay --into postgresql://postgres@localhost/restored --skip 0b9f41c2")
final class ReplayCommand extends LogCommand {
  @Option(
      names = "--into",
      required = true,
      paramLabel = "URL",
      description = "A restored backup or a copy, with a login that may turn triggers off.")
  private String into;

  @Option(names = "--file", paramLabel = "FILE", description = "An export, in place of the topic.")
  private @Nullable Path file;

  @Option(names = "--since", paramLabel = "TIME", description = "Start at the backup's moment.")
  private @Nullable Instant since;

  @Option(names = "--until", paramLabel = "SEQ|TIME", description = "Apply no commit after this.")
  private @Nullable String until;

  @Option(
      names = "--skip",
      paramLabel = "ID",
      split = ",",
      description = "Leave out this proposal.")
  private List<String> skip = new ArrayList<>();

  @Option(names = "--dry-run", description = "Try it all, roll it back, and report.")
  private boolean dryRun;

  @Mixin private JsonOption json;

  @Override
  public Integer call() throws IOException, SQLException {
    Replay.Options options = options();
    TrustedKeys keys = keys();
    Replay.Result result;
    try (Connection target = DatabaseUrl.parse(into).connect();
        ProgressLine progress = new ProgressLine(terminal(), "Replaying")) {
      result = Replay.run(log(file, progress), keys, this::warn, target, options);
    }
    json.print(terminal(), result, () -> describe(result));
    return result.stopped() == null ? 0 : REFUSED;
  }

  private Replay.Options options() {
    if (until == null || until.matches("\\d{1,18}")) {
      return new Replay.Options(
          since, null, until == null ? null : Long.valueOf(until), skip, dryRun);
    }
    try {
      return new Replay.Options(
          since, TimeArgument.parse(until, invocation().clock()), null, skip, dryRun);
    } catch (IllegalArgumentException e) {
      throw Failure.usage("--until takes a seq or a time: " + e.getMessage());
    }
  }

  private void describe(Replay.Result result) {
    terminal()
        .line(
            "%s %s with %s; %d already there, %d skipped; %s advanced."
                .formatted(
                    dryRun ? "Nothing was changed. Would apply" : "Applied",
                    count(result.applied(), "proposal"),
                    count(result.rows(), "row"),
                    result.present(),
                    result.skipped(),
                    count(result.sequences(), "sequence")));
    if (result.reconciled() > 0) {
      terminal()
          .line(
              "Left out %s that the target lost and `audit reconcile` closed there."
                  .formatted(count(result.reconciled(), "proposal")));
    }
    if (result.erased() > 0) {
      terminal()
          .line("Left out " + count(result.erased(), "change") + " that the log no longer has:");
    }
    for (ErasedRow row : result.firstErased()) {
      String what =
          row.table() == null
              ? "erased or expired"
              : "erased " + row.operation() + " of " + row.table();
      terminal().line("  seq %d, proposal %s: %s".formatted(row.seq(), row.proposalId(), what));
    }
    if (result.erased() > result.firstErased().size()) {
      terminal().line("  and " + (result.erased() - result.firstErased().size()) + " more");
    }
    if (result.withheldFrom() != null) {
      terminal()
          .line(
              "The export's range ends before seq %d: its records are withheld from there."
                  .formatted(result.withheldFrom()));
    }
    Replay.Stop stop = result.stopped();
    if (stop != null) {
      terminal()
          .line(
              "Stopped at seq %d, proposal %s, on %s."
                  .formatted(stop.seq(), stop.proposalId(), stop.reason()));
      terminal()
          .line(
              "Nothing of that proposal was applied. Mend the target and run this again, or add --skip "
                  + stop.proposalId());
    }
  }
}
