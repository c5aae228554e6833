package dev.countersign.reviewer.page;

import dev.countersign.rules.identity.Reviewer;
import dev.countersign.runtime.http.Query;

/** One request by a signed-in person. */
public record Visit(Reviewer reviewer, String csrf, String base, Query query) {
  public Frame frame() {
    return new Frame(base, reviewer, csrf);
  }
}
