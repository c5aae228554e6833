package dev.countersign.reviewer.undo;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.UndoRequests;
import dev.countersign.api.Wait;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.reviewer.page.Site;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.time.Duration;

/** The Undo button. It leads to the undo's own page, where that is read and approved. */
@Path("/proposals")
public final class UndoPage {
  /** Most dry runs end within this, so the page usually opens with its rows. */
  private static final Wait SETTLING = new Wait(Duration.ofSeconds(3), false);

  private final Site site;
  private final ProposalAnswers answers;
  private final UndoRequests undos;

  public UndoPage(Site site, ProposalAnswers answers, UndoRequests undos) {
    this.undos = undos;
    this.site = site;
    this.answers = answers;
  }

  @POST
  @Path("{id}/undo")
  public Response undo(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.post(
        request,
        (visit, form) -> {
          String why = form.text("intent").strip();
          Proposal undo =
              undos
                  .undo(
                      visit.reviewer(),
                      id,
                      new UndoRequests.Body(why.isEmpty() ? null : why.replace('\0', ' '), null))
                  .proposal();
          answers.waiters().await(undo, SETTLING::isOver, SETTLING.time()).join();
          return site.redirect("/proposals/" + undo.id()).build();
        });
  }
}
