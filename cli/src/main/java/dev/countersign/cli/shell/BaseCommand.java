package dev.countersign.cli.shell;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * What every command has. A command returns its exit status, or throws a {@link
 * dev.countersign.model.Failure}; its {@code footer} is its example.
 */
@Command(
    footerHeading = "%nExample:%n",
    optionListHeading = "%n",
    sortOptions = false,
    sortSynopsis = false)
public abstract class BaseCommand implements Callable<Integer> {
  /** The exit status of a refusal or a failed check whose result has already been printed. */
  protected static final int REFUSED = 1;

  @Spec protected CommandSpec spec;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = 99,
      description = "Show this help.")
  private boolean help;

  protected final Invocation invocation() {
    return ((RootCommand) spec.root().userObject()).invocation;
  }

  protected final Terminal terminal() {
    return invocation().terminal();
  }
}
