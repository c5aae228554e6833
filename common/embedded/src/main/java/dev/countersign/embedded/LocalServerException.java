package dev.countersign.embedded;

import org.jspecify.annotations.Nullable;

/** A local server cannot be started or stopped. The message names the cause and the next step. */
public final class LocalServerException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LocalServerException(String message) {
    super(message);
  }

  LocalServerException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
