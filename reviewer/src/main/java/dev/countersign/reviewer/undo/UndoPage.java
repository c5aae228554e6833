package dev.countersign.reviewer.undo;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.UndoRequests;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.platform.http.Query;
import dev.countersign.reviewer.page.Form;
import dev.countersign.reviewer.page.Frame;
import dev.countersign.reviewer.page.Site;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.time.Instant;
import java.util.List;

/** The Undo buttons. Each leads to the undo's own page, where that is read and approved. */
@Path("/proposals")
public final class UndoPage {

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
          Proposal undo = undos.undo(visit.reviewer(), id, body(form)).proposal();
          return site.proposalOnceSettled(answers.waiters(), undo);
        });
  }

  private static UndoRequests.Body body(Form form) {
    UndoOptions.Triggers triggers =
        "off".equals(form.optional("triggers")) ? UndoOptions.Triggers.OFF : null;
    return new UndoRequests.Body(form.optional("intent"), null, triggers, null);
  }

  @POST
  @Path("{id}/undo-rest")
  public Response undoRest(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.post(
        request,
        (visit, form) ->
            site.proposalOnceSettled(
                answers.waiters(), undos.undoRest(visit.reviewer(), id, body(form)).proposal()));
  }

  /**
   * A span that crosses tenants or workspaces makes one undo for each, which the agent's page
   * lists.
   */
  @POST
  @Path("undo")
  public Response undoSpan(@Context ContainerRequestContext request) {
    return site.post(
        request,
        (visit, form) -> {
          Instant since = visit.time("since");
          if (since == null) {
            throw Query.invalid("since", "a date and time");
          }
          List<UndoRequests.Receipt> made =
              undos.undoAll(
                  visit.reviewer(), form.text("agent"), since, visit.time("until"), body(form));
          if (made.isEmpty()) {
            throw new Refusal(
                Reason.NOT_FOUND,
                "The agent committed nothing in that time that has not been undone.",
                "Go back, and choose another span.");
          }
          return made.size() == 1
              ? site.proposalOnceSettled(answers.waiters(), made.get(0).proposal())
              : site.redirect(Frame.agentPath(form.text("agent"))).build();
        });
  }
}
