package dev.countersign.admin;

import dev.countersign.model.Coded;
import org.jspecify.annotations.Nullable;

/**
 * Something wrong with the set-up, and how to mend it.
 *
 * @param check what was looked at, such as {@code wal_level}
 * @param advice what to do, without a full stop; it leads up to the statement if there is one
 * @param statement SQL or a command that mends it
 */
public record Finding(
    String check, Severity severity, String problem, String advice, @Nullable String statement) {
  /** A fault stops something from working, and a warning is a risk. */
  public enum Severity implements Coded {
    FAULT,
    WARNING
  }

  /** A finding that still lacks its remedy. */
  public record Draft(String check, Severity severity, String problem) {
    public Finding mend(String advice, String statement) {
      return new Finding(check, severity, problem, advice, statement);
    }

    /** For what no one statement can mend. */
    public Finding advise(String advice) {
      return new Finding(check, severity, problem, advice, null);
    }
  }

  public static Draft fault(String check, String problem) {
    return new Draft(check, Severity.FAULT, problem);
  }

  public static Draft warning(String check, String problem) {
    return new Draft(check, Severity.WARNING, problem);
  }

  public String sentence() {
    return problem + " " + advice + (statement == null ? "." : ": `" + statement + "`");
  }
}
