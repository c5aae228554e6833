package dev.countersign.cli.audit;

import dev.countersign.cli.shell.CommandGroup;
import picocli.CommandLine.Command;

@Command(
    name = "audit",
    description = "Reads, proves and replays the audit log.",
    footer = "  countersign audit verify --against-database",
    subcommands = {
      TailCommand.class,
      ExportCommand.class,
      CheckpointCommand.class,
      KeyCommand.class,
      VerifyCommand.class,
      ReplayCommand.class,
      HistoryCommand.class,
      ReconcileCommand.class,
      AcknowledgeCommand.class,
      PruneCommand.class,
      MigrateCommand.class
    })
public final class AuditCommand extends CommandGroup {}
