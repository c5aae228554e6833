package dev.countersign.audit.chain;

/** A place in the chain: an event's number and hash. */
public record Link(long seq, String hash) {
  /** The place before the first event. */
  public static final Link START = new Link(0, "0".repeat(64));
}
