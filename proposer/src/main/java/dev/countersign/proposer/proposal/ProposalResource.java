package dev.countersign.proposer.proposal;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.Wait;
import dev.countersign.model.identity.Agent;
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

/** Making and withdrawing proposals over HTTP. */
@Path("/v1/proposals")
public final class ProposalResource {
  /** The body of a request that takes no fields. */
  private record Empty() {}

  private final ProposalAnswers answers;
  private final ProposalSubmitter submitter;

  public ProposalResource(ProposalAnswers answers, ProposalSubmitter submitter) {
    this.answers = answers;
    this.submitter = submitter;
  }

  @POST
  public void propose(
      @Auth Agent agent, @Context UriInfo uri, InputStream body, @Suspended AsyncResponse response)
      throws SQLException {
    submitter
        .propose(agent, Bodies.read(body, ProposalBody.class), Wait.of(uri))
        .whenComplete(
            (receipt, failure) -> {
              if (failure != null) {
                response.resume(failure);
              } else {
                answers.answer(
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
    answers.answer(response, agent, submitter.withdraw(agent, id), Wait.NONE);
  }
}
