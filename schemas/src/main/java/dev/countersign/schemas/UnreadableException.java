package dev.countersign.schemas;

/** A record's value is not what its topic carries. The message never quotes the value. */
public final class UnreadableException extends Exception {
  private static final long serialVersionUID = 1L;

  public UnreadableException(String message) {
    super(message);
  }
}
