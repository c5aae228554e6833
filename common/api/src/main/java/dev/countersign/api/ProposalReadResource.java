package dev.countersign.api;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Page;
import dev.countersign.platform.http.Query;
import dev.countersign.platform.http.RequestAdmission;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.store.records.ProposalSearch;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.sql.SQLException;
import java.util.List;

/**
 * The routes that an agent or a reviewer may call, which the proposer and the reviewer both serve.
 */
@Path("/v1/proposals")
@Produces(MediaType.APPLICATION_JSON)
public final class ProposalReadResource {
  private static final int USUAL_PAGE = 50;
  private static final int LARGEST_PAGE = 1000;

  private final ProposalAnswers answers;

  public ProposalReadResource(ProposalAnswers answers) {
    this.answers = answers;
  }

  @GET
  public Page<ProposalView> list(
      @Auth Caller caller, @Context UriInfo uri, @Context ContainerRequestContext request)
      throws SQLException {
    Query query = new Query(uri);
    QualifiedName table =
        query.parsed("table", QualifiedName::parse, "a name such as public.orders");
    if (table != null && !(caller instanceof Reviewer)) {
      throw Query.invalid("table", "left out, since only reviewers may search by it");
    }
    ProposalSearch.Filter filter =
        new ProposalSearch.Filter(
            query.choice("state", State.class),
            query.text("agent"),
            table,
            query.time("since"),
            query.time("until"),
            query.parsed("cursor", Long::valueOf, "a page's next_cursor"),
            query.number("limit", USUAL_PAGE, 1, LARGEST_PAGE));
    Page<ProposalView> page = answers.list(caller, filter);
    RequestAdmission.chargeFor(request, page);
    return page;
  }

  @GET
  @Path("{id}")
  public void get(
      @Auth Caller caller,
      @PathParam("id") String id,
      @Context UriInfo uri,
      @Context ContainerRequestContext request,
      @Suspended AsyncResponse response)
      throws SQLException {
    Permissions.requireAnyScope(caller);
    Wait wait = Wait.of(uri);
    Proposal proposal = answers.find(caller, id);
    RequestAdmission.chargeFor(
        request, List.of(proposal.submission().statements(), proposal.results()));
    answers.answer(response, caller, proposal, wait);
  }
}
