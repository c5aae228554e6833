package dev.countersign.runtime.http;

import dev.countersign.rules.identity.Caller;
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
  private final Door door;

  UndoResource(Door door) {
    this.door = door;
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
    Undos.Receipt receipt = door.undo(caller, id, Bodies.read(body, Undos.Body.class));
    door.answer(
        response,
        caller,
        door.waiters().await(receipt.proposal(), wait::isOver, wait.time()),
        receipt.repeated() ? Response.Status.OK : Response.Status.ACCEPTED);
  }
}
