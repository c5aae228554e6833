package dev.countersign.reviewer.job;

import dev.countersign.api.job.JobAnswers;
import dev.countersign.api.job.JobControls;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.http.Query;
import dev.countersign.reviewer.page.Site;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.util.UUID;

/** A job's controls, and its progress for a page that is open. */
@Path("/jobs")
public final class JobPage {
  private final Site site;
  private final JobAnswers jobs;
  private final JobControls controls;

  public JobPage(Site site, JobAnswers jobs, JobControls controls) {
    this.site = site;
    this.jobs = jobs;
    this.controls = controls;
  }

  @GET
  @Path("{id}")
  public Response progress(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.get(
        request,
        visit ->
            site.page("job/progress", jobs.view(visit.reviewer(), jobs.find(visit.reviewer(), id)))
                .build());
  }

  @POST
  @Path("{id}")
  public Response steer(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.post(
        request,
        (visit, form) -> {
          Reviewer reviewer = visit.reviewer();
          UUID job = jobs.find(reviewer, id).id();
          switch (form.text("action")) {
            case "pause" -> controls.pause(reviewer, job);
            case "resume" -> controls.resume(reviewer, job);
            case "cancel" -> controls.cancel(reviewer, job);
            default -> throw Query.invalid("action", "pause, resume or cancel");
          }
          return site.redirect("/proposals/" + job).build();
        });
  }
}
