package dev.countersign.api;

import dev.countersign.model.proposal.State;
import dev.countersign.platform.http.Query;
import jakarta.ws.rs.core.UriInfo;
import java.time.Duration;

/** How long a caller will wait for a proposal, and for what. */
public record Wait(Duration time, boolean untilFinal) {
  public static final Wait NONE = new Wait(Duration.ZERO, false);

  private static final int MOST_SECONDS = 60;

  /** Reads {@code ?wait=SECONDS&until=final}. Call it before acting, since it may refuse. */
  public static Wait of(UriInfo uri) {
    Query query = new Query(uri);
    String until = query.text("until");
    if (until != null && !until.equals("final")) {
      throw Query.invalid("until", "final, or left out");
    }
    return new Wait(Duration.ofSeconds(query.number("wait", 0, 0, MOST_SECONDS)), until != null);
  }

  public boolean isOver(State state) {
    return state.isFinal() || (!untilFinal && state == State.AWAITING_REVIEW);
  }
}
