package dev.countersign.reviewer.decision;

import dev.countersign.rules.identity.Reviewer;
import dev.countersign.rules.proposal.Decision.Binding;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.http.Auth;
import dev.countersign.runtime.http.Bodies;
import dev.countersign.runtime.http.Door;
import dev.countersign.runtime.http.Wait;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Approving and declining over HTTP. */
@Path("/v1/proposals")
@Produces(MediaType.APPLICATION_JSON)
public final class DecisionResource {
  record Approval(@Nullable String digest, @Nullable Binding binding, @Nullable String comment) {}

  record Declining(@Nullable String comment) {}

  private final Door door;
  private final Decisions decisions;

  public DecisionResource(ServiceContext context, Decisions decisions) {
    this.door = context.door();
    this.decisions = decisions;
  }

  @POST
  @Path("{id}/approve")
  public void approve(
      @Auth Reviewer reviewer,
      @PathParam("id") String id,
      @Context UriInfo uri,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    Wait wait = Wait.of(uri);
    Approval approval = Bodies.read(body, Approval.class);
    UUID found = door.find(reviewer, id).id();
    if (approval.digest() == null) {
      throw Bodies.invalid(
          "The field digest is missing.", "Send effect.digest of the revision that you read.");
    }
    Binding binding = Objects.requireNonNullElse(approval.binding(), Binding.EXACT);
    door.answer(
        response,
        reviewer,
        decisions.approve(reviewer, found, approval.digest(), binding, approval.comment()),
        wait);
  }

  @POST
  @Path("{id}/decline")
  public void decline(
      @Auth Reviewer reviewer,
      @PathParam("id") String id,
      @Context UriInfo uri,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    Wait wait = Wait.of(uri);
    String comment = Bodies.read(body, Declining.class).comment();
    door.answer(
        response,
        reviewer,
        decisions.decline(reviewer, door.find(reviewer, id).id(), comment),
        wait);
  }
}
