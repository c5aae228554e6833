package dev.countersign.cli.shell;

import java.io.InputStream;
import java.io.PrintStream;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that a command may know of the process that runs it.
 *
 * @param catchSignals once run, Ctrl-C and SIGTERM interrupt the command's thread and wait for it
 */
public record Invocation(
    Map<String, String> environment,
    Terminal terminal,
    Clock clock,
    Runnable catchSignals,
    Program program) {
  /** Runs another command in this JVM, and returns its exit status. */
  @FunctionalInterface
  public interface Program {
    int run(
        List<String> args,
        Map<String, String> environment,
        InputStream in,
        PrintStream out,
        PrintStream err);
  }

  /** An empty variable counts as unset. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
  }
}
