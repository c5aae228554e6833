package dev.countersign.cli;

import dev.countersign.cli.shell.Invocation;
import dev.countersign.cli.shell.Signals;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.model.Failure;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import picocli.CommandLine;

/** The countersign command. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // The JDBC driver copies the JVM's zone into every session.
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
    Signals signals = new Signals();
    Terminal terminal = new Terminal(System.in, utf8(FileDescriptor.out), utf8(FileDescriptor.err));
    signals.exit(
        run(
            List.of(args),
            new Invocation(
                System.getenv(), terminal, Clock.systemUTC(), signals::catchThem, Main::run)));
  }

  /**
   * Runs a command in this JVM and returns its exit status. One that stays up, such as {@code
   * serve}, stops when its thread is interrupted.
   */
  public static int run(
      List<String> args,
      Map<String, String> environment,
      InputStream in,
      PrintStream out,
      PrintStream err) {
    return run(
        args,
        new Invocation(
            environment, new Terminal(in, out, err), Clock.systemUTC(), () -> {}, Main::run));
  }

  private static int run(List<String> given, Invocation invocation) {
    Terminal terminal = invocation.terminal();
    try {
      if (given.stream().anyMatch(arg -> arg.indexOf('\uFFFD') >= 0)) {
        throw Failure.usage(
            "An argument is not valid text in this terminal's encoding. Use a UTF-8 locale, or give SQL with --file.");
      }
      List<String> args = arrange(given);
      CommandLine root = Commands.root(invocation, args.isEmpty() ? "" : args.get(0));
      root.setOut(new PrintWriter(terminal.out(), true, StandardCharsets.UTF_8));
      root.setErr(new PrintWriter(terminal.err(), true, StandardCharsets.UTF_8));
      root.setParameterExceptionHandler(
          (fault, ignored) -> CommandErrors.report(CommandErrors.usage(fault), invocation));
      root.setExecutionExceptionHandler(
          (fault, command, ignored) -> CommandErrors.report(fault, invocation));
      int status = root.execute(args.toArray(String[]::new));
      if (status == 0 && terminal.out().checkError()) {
        throw Failure.refused(
            "The output was cut short: its reader went away or the disk is full.");
      }
      return status;
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError fault) {
      return CommandErrors.report(fault, invocation);
    } finally {
      terminal.out().flush();
    }
  }

  /** Lets --home, --url and --json stand before the command, and reads "help X" as "X --help". */
  private static List<String> arrange(List<String> given) {
    int start = 0;
    while (start < given.size()) {
      String arg = given.get(start);
      if (arg.equals("--home") || arg.equals("--url")) {
        start += 2;
      } else if (arg.equals("--json") || arg.startsWith("--home=") || arg.startsWith("--url=")) {
        start++;
      } else {
        break;
      }
    }
    List<String> args = new ArrayList<>(given.subList(Math.min(start, given.size()), given.size()));
    if (args.isEmpty() || args.get(0).equals("help")) {
      args.remove("help");
      args.add("--help");
    } else {
      args.addAll(args.contains("--") ? args.indexOf("--") : args.size(), given.subList(0, start));
    }
    return args;
  }

  private static PrintStream utf8(FileDescriptor stream) {
    return new PrintStream(
        new BufferedOutputStream(new FileOutputStream(stream)), true, StandardCharsets.UTF_8);
  }
}
