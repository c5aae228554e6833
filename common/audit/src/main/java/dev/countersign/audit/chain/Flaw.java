package dev.countersign.audit.chain;

/**
 * Something in a log that the auditor did not write that way.
 *
 * @param seq the first event that cannot be believed
 */
public record Flaw(long seq, String reason) {
  @Override
  public String toString() {
    return "seq " + seq + ": " + reason;
  }
}
