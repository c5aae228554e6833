package dev.countersign.reviewer.undo;

import dev.countersign.reviewer.page.Site;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.runtime.http.Door;
import dev.countersign.runtime.http.Undos;
import dev.countersign.runtime.http.Wait;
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
  private final Door door;

  public UndoPage(Site site, Door door) {
    this.site = site;
    this.door = door;
  }

  @POST
  @Path("{id}/undo")
  public Response undo(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.post(
        request,
        (visit, form) -> {
          String why = form.text("intent").strip();
          Proposal undo =
              door.undo(
                      visit.reviewer(),
                      id,
                      new Undos.Body(why.isEmpty() ? null : why.replace('\0', ' '), null))
                  .proposal();
          door.waiters().await(undo, SETTLING::isOver, SETTLING.time()).join();
          return site.redirect("/proposals/" + undo.id()).build();
        });
  }
}
