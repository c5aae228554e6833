package dev.countersign.proposer.proposal;

import dev.countersign.api.Wait;
import dev.countersign.api.job.JobAnswers;
import dev.countersign.model.identity.Agent;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.sql.SQLException;

/** Sending a job over HTTP. */
@Path("/v1/jobs")
public final class JobStartResource {
  private final JobAnswers jobs;
  private final ProposalSubmitter submitter;

  public JobStartResource(JobAnswers jobs, ProposalSubmitter submitter) {
    this.jobs = jobs;
    this.submitter = submitter;
  }

  @POST
  public void start(
      @Auth Agent agent, @Context UriInfo uri, InputStream body, @Suspended AsyncResponse response)
      throws SQLException {
    Wait wait = Wait.of(uri);
    ProposalSubmitter.Receipt receipt =
        submitter.startJob(agent, Bodies.read(body, JobBody.class)).join();
    jobs.answer(
        response,
        agent,
        receipt.settled().join(),
        wait,
        receipt.repeated() ? Response.Status.OK : Response.Status.ACCEPTED);
  }
}
