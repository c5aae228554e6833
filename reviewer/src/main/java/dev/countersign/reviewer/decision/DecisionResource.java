package dev.countersign.reviewer.decision;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.Wait;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Decision.Binding;
import dev.countersign.model.proposal.Proposal;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Approving, declining and leaving rows out over HTTP. */
@Path("/v1/proposals")
@Produces(MediaType.APPLICATION_JSON)
public final class DecisionResource {
  record Approval(@Nullable String digest, @Nullable Binding binding, @Nullable String comment) {}

  record LeavingOut(@Nullable String digest, @Nullable List<@Nullable RequestedRow> rows) {}

  record RequestedRow(@Nullable String table, @Nullable Map<String, JsonNode> key) {}

  record Declining(@Nullable String comment) {}

  private final ProposalAnswers answers;
  private final Decisions decisions;
  private final LeaveOuts leaveOuts;

  public DecisionResource(ProposalAnswers answers, Decisions decisions, LeaveOuts leaveOuts) {
    this.leaveOuts = leaveOuts;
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
    Binding binding = Objects.requireNonNullElse(approval.binding(), Binding.EXACT);
    answers.answer(
        response,
        reviewer,
        decisions.approve(
            reviewer, found, required(approval.digest()), binding, approval.comment()),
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

  @POST
  @Path("{id}/leave-out")
  public void leaveOut(
      @Auth Reviewer reviewer,
      @PathParam("id") String id,
      @Context UriInfo uri,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    Wait wait = Wait.of(uri);
    LeavingOut request = Bodies.read(body, LeavingOut.class);
    Proposal proposal = answers.find(reviewer, id);
    List<LeaveOuts.NamedRow> rows =
        Stream.ofNullable(request.rows())
            .flatMap(List::stream)
            .map(DecisionResource::named)
            .toList();
    answers.answer(
        response,
        reviewer,
        leaveOuts.byKeys(reviewer, proposal, required(request.digest()), rows),
        wait);
  }

  private static LeaveOuts.NamedRow named(@Nullable RequestedRow row) {
    String example = "Write a row as {\"table\": \"public.orders\", \"key\": {\"id\": \"7\"}}.";
    if (row == null || row.table() == null) {
      throw Bodies.invalid("A row has no table.", example);
    }
    Map<String, @Nullable String> key = new HashMap<>();
    if (row.key() != null) {
      row.key()
          .forEach((column, value) -> key.put(column, value.isValueNode() ? value.asText() : null));
    }
    try {
      return new LeaveOuts.NamedRow(QualifiedName.parse(row.table()), key);
    } catch (IllegalArgumentException e) {
      throw Bodies.invalid(e.getMessage() + ".", example);
    }
  }

  private static String required(@Nullable String digest) {
    if (digest == null) {
      throw Bodies.invalid(
          "The field digest is missing.", "Send effect.digest of the revision that you read.");
    }
    return digest;
  }
}
