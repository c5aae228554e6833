package dev.countersign.reviewer;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.model.effect.Change;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Page;
import dev.countersign.platform.http.Query;
import dev.countersign.reviewer.masking.MaskedEffects;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.sql.SQLException;
import java.util.List;

/** A proposal's row changes over HTTP. */
@Path("/v1/proposals")
@Produces(MediaType.APPLICATION_JSON)
public final class ChangesResource {
  private static final int USUAL_PAGE = 100;
  private static final int LARGEST_PAGE = 1000;

  private final ProposalAnswers answers;
  private final MaskedEffects maskedEffects;

  ChangesResource(ProposalAnswers answers, MaskedEffects maskedEffects) {
    this.answers = answers;
    this.maskedEffects = maskedEffects;
  }

  @GET
  @Path("{id}/changes")
  public Page<Change> changes(
      @Auth Reviewer reviewer, @PathParam("id") String id, @Context UriInfo uri)
      throws SQLException {
    Query query = new Query(uri);
    int from = query.number("cursor", 0, 0, Integer.MAX_VALUE);
    int limit = query.number("limit", USUAL_PAGE, 1, LARGEST_PAGE);
    Proposal proposal = answers.find(reviewer, id);
    List<Change> found = maskedEffects.page(reviewer, proposal, from, limit + 1);
    return found.size() > limit
        ? new Page<>(found.subList(0, limit), Integer.toString(from + limit))
        : new Page<>(found, null);
  }
}
