package dev.countersign.cli.shell;

import picocli.CommandLine.Option;

/** The --json option, as a picocli mixin. */
public final class JsonOption {
  @Option(names = "--json", order = 90, description = "Print the result as JSON.")
  private boolean wanted;

  /** Prints the result as JSON if that was asked for, and else runs {@code text}. */
  public void print(Terminal terminal, Object result, Runnable text) {
    if (wanted) {
      terminal.json(result);
    } else {
      text.run();
    }
  }

  public boolean wanted() {
    return wanted;
  }
}
