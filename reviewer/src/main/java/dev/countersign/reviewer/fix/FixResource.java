package dev.countersign.reviewer.fix;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.Wait;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Query;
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

/** People's own proposals over HTTP. */
@Path("/v1/agents/{name}/proposals")
public final class FixResource {
  private final ProposalAnswers answers;
  private final Fixes fixes;

  public FixResource(ProposalAnswers answers, Fixes fixes) {
    this.answers = answers;
    this.fixes = fixes;
  }

  @POST
  public void propose(
      @Auth Reviewer person,
      @PathParam("name") String agent,
      @Context UriInfo uri,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    Wait wait = Wait.of(uri);
    Query query = new Query(uri);
    Fixes.Receipt receipt =
        fixes.propose(
            person,
            agent,
            new Fixes.Place(query.text("tenant"), query.text("workspace")),
            Bodies.read(body, ProposalBody.class));
    answers.answer(
        response,
        person,
        answers.waiters().await(receipt.proposal(), wait::isOver, wait.time()),
        receipt.repeated() ? Response.Status.OK : Response.Status.ACCEPTED);
  }
}
