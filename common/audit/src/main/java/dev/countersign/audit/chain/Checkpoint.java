package dev.countersign.audit.chain;

/** A signed place in the chain. Kept elsewhere, it shows a cut-off end or a rewritten log. */
public record Checkpoint(long seq, String hash, String signature) {
  public Link link() {
    return new Link(seq, hash);
  }
}
