package dev.countersign.reviewer.decision;

import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Deciding many proposals over HTTP. */
@Path("/v1/decisions")
@Produces(MediaType.APPLICATION_JSON)
public final class BulkDecisionResource {
  private record Body(
      @Nullable String decision,
      @Nullable List<BulkDecisions.@Nullable Item> items,
      @Nullable String comment) {}

  /** One result for each item that was sent. */
  public record Answer(List<BulkDecisions.Result> items) {}

  private final BulkDecisions decisions;

  public BulkDecisionResource(BulkDecisions decisions) {
    this.decisions = decisions;
  }

  @POST
  public Answer decide(@Auth Reviewer reviewer, InputStream request) {
    Body body = Bodies.read(request, Body.class);
    boolean approve = "approve".equals(body.decision());
    if (body.items() == null || !(approve || "decline".equals(body.decision()))) {
      throw Bodies.invalid(
          "The body needs items, and a decision of approve or decline.",
          "Send {\"decision\": \"approve\", \"items\": [{\"id\": \"...\", \"digest\": \"...\"}]}.");
    }
    List<BulkDecisions.Item> items =
        body.items().stream()
            .map(item -> Objects.requireNonNullElse(item, new BulkDecisions.Item(null, null)))
            .toList();
    return new Answer(decisions.decide(reviewer, approve, items, body.comment()));
  }
}
