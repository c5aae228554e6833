package dev.countersign.cli;

import dev.countersign.cli.shell.BaseCommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Prints a completion script for bash and zsh.",
    footer = "  source <(countersign completion)")
final class CompletionCommand extends BaseCommand {
  @Override
  public Integer call() {
    terminal().out().println(AutoComplete.bash("countersign", Commands.root(invocation(), "")));
    return 0;
  }
}
