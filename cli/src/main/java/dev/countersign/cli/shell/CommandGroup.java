package dev.countersign.cli.shell;

import dev.countersign.model.Failure;
import picocli.CommandLine.Command;

/** A word that only leads to other commands, such as {@code token}. */
@Command(synopsisSubcommandLabel = "COMMAND", commandListHeading = "%nCommands:%n")
public abstract class CommandGroup extends BaseCommand {
  @Override
  public final Integer call() {
    throw Failure.usage(
        "Add one of "
            + String.join(", ", spec.subcommands().keySet())
            + ". See `"
            + spec.qualifiedName()
            + " --help`.");
  }
}
