package dev.countersign.api;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Undoing one proposal over HTTP, which its agent or a reviewer may ask for. */
@Path("/v1/proposals")
public final class UndoResource {
  private final ProposalAnswers answers;
  private final UndoRequests byAgents;
  private final @Nullable UndoRequests byPeople;

  /** {@code byPeople} is null in a process without the reviewer, whose login it needs. */
  UndoResource(ProposalAnswers answers, UndoRequests byAgents, @Nullable UndoRequests byPeople) {
    this.byAgents = byAgents;
    this.byPeople = byPeople;
    this.answers = answers;
  }

  @POST
  @Path("{id}/undo")
  public void undo(
      @Auth Caller caller,
      @PathParam("id") String id,
      @Context UriInfo uri,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    Wait wait = Wait.of(uri);
    UndoRequests.Body request = Bodies.read(body, UndoRequests.Body.class);
    answer(response, caller, wait, requestsOf(caller).undo(caller, id, request));
  }

  @POST
  @Path("{id}/undo-rest")
  public void undoRest(
      @Auth Caller caller,
      @PathParam("id") String id,
      @Context UriInfo uri,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    Wait wait = Wait.of(uri);
    UndoRequests.Body request = Bodies.read(body, UndoRequests.Body.class);
    answer(response, caller, wait, requestsOf(caller).undoRest(caller, id, request));
  }

  private UndoRequests requestsOf(Caller caller) {
    UndoRequests undos = caller instanceof Reviewer ? byPeople : byAgents;
    if (undos == null) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This address serves agents, and cannot record what a person asks for.",
          "Send the request to the reviewer service's address.");
    }
    return undos;
  }

  private void answer(
      AsyncResponse response, Caller caller, Wait wait, UndoRequests.Receipt receipt) {
    answers.answer(
        response,
        caller,
        answers.waiters().await(receipt.proposal(), wait::isOver, wait.time()),
        receipt.repeated() ? Response.Status.OK : Response.Status.ACCEPTED);
  }
}
