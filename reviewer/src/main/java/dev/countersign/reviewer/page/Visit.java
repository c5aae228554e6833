package dev.countersign.reviewer.page;

import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.http.Query;

/** One request by a signed-in person. */
public record Visit(Reviewer reviewer, String csrf, String base, Query query) {
  public Frame frame() {
    return new Frame(base, reviewer, csrf);
  }
}
