package dev.countersign.api.job;

import dev.countersign.api.ByCaller;
import dev.countersign.api.UndoRequests;
import dev.countersign.api.Wait;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import jakarta.ws.rs.GET;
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
import java.util.UUID;

/** Following and steering a job over HTTP, which its agent or a reviewer may do. */
@Path("/v1/jobs")
public final class JobResource {
  /** What acts with one service's login. */
  public record Actions(JobControls controls, UndoRequests undos) {}

  private record Empty() {}

  private final JobAnswers jobs;
  private final ByCaller<Actions> actions;

  public JobResource(JobAnswers jobs, ByCaller<Actions> actions) {
    this.jobs = jobs;
    this.actions = actions;
  }

  @GET
  @Path("{id}")
  public void get(
      @Auth Caller caller,
      @PathParam("id") String id,
      @Context UriInfo uri,
      @Suspended AsyncResponse response)
      throws SQLException {
    jobs.answer(response, caller, jobs.find(caller, id), Wait.of(uri), Response.Status.OK);
  }

  @POST
  @Path("{id}/pause")
  public void pause(
      @Auth Caller caller,
      @PathParam("id") String id,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    answer(response, caller, actions.of(caller).controls().pause(caller, target(caller, id, body)));
  }

  @POST
  @Path("{id}/resume")
  public void resume(
      @Auth Caller caller,
      @PathParam("id") String id,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    answer(
        response, caller, actions.of(caller).controls().resume(caller, target(caller, id, body)));
  }

  @POST
  @Path("{id}/cancel")
  public void cancel(
      @Auth Caller caller,
      @PathParam("id") String id,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    answer(
        response, caller, actions.of(caller).controls().cancel(caller, target(caller, id, body)));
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
    UndoRequests.Receipt receipt =
        actions.of(caller).undos().undo(caller, jobs.find(caller, id).id().toString(), request);
    jobs.answer(
        response,
        caller,
        receipt.proposal(),
        wait,
        receipt.repeated() ? Response.Status.OK : Response.Status.ACCEPTED);
  }

  private UUID target(Caller caller, String id, InputStream body) throws SQLException {
    Bodies.read(body, Empty.class);
    return jobs.find(caller, id).id();
  }

  private void answer(AsyncResponse response, Caller caller, Proposal job) {
    jobs.answer(response, caller, job, Wait.NONE, Response.Status.OK);
  }
}
