package dev.countersign.proposer;

import dev.countersign.rules.identity.Agent;
import dev.countersign.runtime.http.Auth;
import dev.countersign.runtime.http.Bodies;
import dev.countersign.runtime.http.Door;
import dev.countersign.runtime.http.ProposalBody;
import dev.countersign.runtime.http.Wait;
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

/** Making and withdrawing proposals over HTTP. */
@Path("/v1/proposals")
public final class ProposalResource {
  /** The body of a request that takes no fields. */
  private record Empty() {}

  private final Door door;
  private final Desk desk;

  ProposalResource(Door door, Desk desk) {
    this.door = door;
    this.desk = desk;
  }

  @POST
  public void propose(
      @Auth Agent agent, @Context UriInfo uri, InputStream body, @Suspended AsyncResponse response)
      throws SQLException {
    desk.propose(agent, Bodies.read(body, ProposalBody.class), Wait.of(uri))
        .whenComplete(
            (receipt, failure) -> {
              if (failure != null) {
                response.resume(failure);
              } else {
                door.answer(
                    response,
                    agent,
                    receipt.settled(),
                    receipt.repeated() ? Response.Status.OK : Response.Status.ACCEPTED);
              }
            });
  }

  @POST
  @Path("{id}/withdraw")
  public void withdraw(
      @Auth Agent agent,
      @PathParam("id") String id,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    Bodies.read(body, Empty.class);
    door.answer(response, agent, desk.withdraw(agent, id), Wait.NONE);
  }
}
