package dev.countersign.reviewer.job;

import dev.countersign.api.Wait;
import dev.countersign.api.job.JobAnswers;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import dev.countersign.reviewer.decision.Decisions;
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
import org.jspecify.annotations.Nullable;

/** Approving and declining a job over HTTP. Each is an ordinary decision on the job's proposal. */
@Path("/v1/jobs")
public final class JobDecisionResource {
  record Approval(@Nullable String digest, @Nullable String comment) {}

  record Declining(@Nullable String comment) {}

  private final JobAnswers jobs;
  private final Decisions decisions;

  public JobDecisionResource(JobAnswers jobs, Decisions decisions) {
    this.jobs = jobs;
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
    UUID found = jobs.find(reviewer, id).id();
    if (approval.digest() == null) {
      throw Bodies.invalid(
          "The field digest is missing.", "Send the digest of the job that you read.");
    }
    Proposal job =
        decisions.approve(
            reviewer, found, approval.digest(), Decision.Binding.EXACT, approval.comment());
    jobs.answer(response, reviewer, job, wait, Response.Status.OK);
  }

  @POST
  @Path("{id}/decline")
  public void decline(
      @Auth Reviewer reviewer,
      @PathParam("id") String id,
      InputStream body,
      @Suspended AsyncResponse response)
      throws SQLException {
    String comment = Bodies.read(body, Declining.class).comment();
    Proposal job = decisions.decline(reviewer, jobs.find(reviewer, id).id(), null, comment);
    jobs.answer(response, reviewer, job, Wait.NONE, Response.Status.OK);
  }
}
