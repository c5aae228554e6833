package dev.countersign.model;

import org.jspecify.annotations.Nullable;

/** Something that an operator must mend. The message names the cause and the next step. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Decides a command's exit status. */
  public enum Kind {
    REFUSED(1),
    USAGE(2),
    UNREACHABLE(3);

    private final int exitStatus;

    Kind(int exitStatus) {
      this.exitStatus = exitStatus;
    }

    public int exitStatus() {
      return exitStatus;
    }
  }

  private final Kind kind;

  public Failure(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public static Failure refused(String message) {
    return new Failure(Kind.REFUSED, message, null);
  }

  public static Failure usage(String message) {
    return new Failure(Kind.USAGE, message, null);
  }

  public static Failure unreachable(String message, @Nullable Throwable cause) {
    return new Failure(Kind.UNREACHABLE, message, cause);
  }

  public Kind kind() {
    return kind;
  }
}
