package dev.countersign.cli;

import dev.countersign.cli.shell.Invocation;
import dev.countersign.embedded.LocalServerException;
import dev.countersign.model.Failure;
import dev.countersign.model.Refusal;
import dev.countersign.store.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever ends a command into one message and an exit status. */
final class CommandErrors {
  private static final String DEBUG = "COUNTERSIGN_DEBUG";

  private CommandErrors() {}

  static int report(Throwable fault, Invocation invocation) {
    Failure failure = explain(fault);
    // A URL given in the wrong place is repeated by the parser's own message.
    invocation
        .terminal()
        .note(
            "countersign: "
                + String.valueOf(failure.getMessage())
                    .replaceAll("(://[^\\s:/@]*):[^\\s/]*@", "$1:...@"));
    if (invocation.variable(DEBUG).isPresent()) {
      fault.printStackTrace(invocation.terminal().err());
    }
    return failure.kind().exitStatus();
  }

  static Failure usage(ParameterException fault) {
    CommandLine command = fault.getCommandLine();
    String message = String.valueOf(fault.getMessage()).replaceFirst("^Error: ", "");
    if (fault instanceof UnmatchedArgumentException unmatched) {
      if (!unmatched.isUnknownOption() && !command.getSubcommands().isEmpty()) {
        message = "There is no command '" + unmatched.getUnmatched().get(0) + "'";
      }
      List<String> near = unmatched.getSuggestions();
      message += near.isEmpty() ? "" : ". Did you mean " + near.get(0) + "?";
    }
    return Failure.usage(
        message
            + (message.matches("(?s).*[.?]") ? "" : ".")
            + " See `"
            + command.getCommandSpec().qualifiedName()
            + " --help`.");
  }

  private static Failure explain(Throwable fault) {
    if (fault instanceof Failure failure) {
      return failure;
    }
    if (fault instanceof Refusal refusal) {
      return Failure.refused(refusal.problem().message() + "\n" + refusal.problem().hint());
    }
    if (fault instanceof LocalServerException) {
      return Failure.usage(String.valueOf(fault.getMessage()));
    }
    if (fault instanceof SQLException sql) {
      return Database.isOutage(sql)
          ? Failure.unreachable(
              "The connection to PostgreSQL failed: "
                  + sql.getMessage()
                  + "\nCheck that it is running, then run this again.",
              sql)
          : Failure.refused(
              "PostgreSQL refused: "
                  + sql.getMessage()
                  + "\n`countersign doctor` finds missing rights and settings.");
    }
    if (fault instanceof IOException) {
      return Failure.usage(
          "Cannot read or write "
              + fault.getMessage()
              + " ("
              + fault.getClass().getSimpleName()
              + "). Check the path, its permissions and the free space.");
    }
    boolean wrapper =
        fault instanceof UncheckedIOException
            || fault instanceof CompletionException
            || fault instanceof ExecutionException;
    if (wrapper && fault.getCause() != null) {
      return explain(fault.getCause());
    }
    if (fault instanceof OutOfMemoryError) {
      return Failure.refused("Out of memory. Allow more with COUNTERSIGN_JAVA_OPTS=-Xmx2g.");
    }
    return Failure.refused(
        "An internal error: "
            + fault
            + "\nRun this again with "
            + DEBUG
            + "=1 for the details, and please report it.");
  }
}
