package dev.countersign.reviewer.decision;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.Wait;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Decision.Binding;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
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

  private final ProposalAnswers answers;
  private final Decisions decisions;

  public DecisionResource(ProposalAnswers answers, Decisions decisions) {
    this.answers = answers;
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
    UUID found = answers.find(reviewer, id).id();
    if (approval.digest() == null) {
      throw Bodies.invalid(
          "The field digest is missing.", "Send effect.digest of the revision that you read.");
    }
    Binding binding = Objects.requireNonNullElse(approval.binding(), Binding.EXACT);
    answers.answer(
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
    answers.answer(
        response,
        reviewer,
        decisions.decline(reviewer, answers.find(reviewer, id).id(), null, comment),
        wait);
  }
}
