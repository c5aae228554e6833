package dev.countersign.api;

import dev.countersign.model.identity.Caller;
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

/** Undoing one proposal over HTTP, which its agent or a reviewer may ask for. */
@Path("/v1/proposals")
public final class UndoResource {
  private final ProposalAnswers answers;
  private final ByCaller<UndoRequests> undos;

  public UndoResource(ProposalAnswers answers, ByCaller<UndoRequests> undos) {
    this.undos = undos;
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
    answer(response, caller, wait, undos.of(caller).undo(caller, id, request));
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
    answer(response, caller, wait, undos.of(caller).undoRest(caller, id, request));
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
