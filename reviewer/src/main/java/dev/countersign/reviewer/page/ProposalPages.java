package dev.countersign.reviewer.page;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.model.Coded;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Decision.Binding;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.http.Problems;
import dev.countersign.reviewer.decision.Decisions;
import dev.countersign.reviewer.decision.LeaveOuts;
import dev.countersign.reviewer.diff.Diff;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One proposal's page, its rows, and the form that decides it. */
@Path("/proposals")
public final class ProposalPages {
  public static final int ROWS_ON_A_PAGE = 200;

  /** With a row's ordinal after it, the name of the box that leaves the row out. */
  private static final String TICKED_ROW = "row.";

  /** The model of proposal.jte. After a refused form, {@code comment} is what had been typed. */
  public record ProposalPage(ProposalPageModel model, @Nullable Problem refusal, String comment) {}

  /** The model of rows.jte: one group's rows, from a place in it. */
  public record RowsPage(
      ProposalPageModel model, Diff.Section section, Diff.Group group, int from) {}

  /** The model of row.jte: one row, with nothing cut short. */
  public record RowPage(ProposalPageModel model, Diff.Line line) {}

  @FunctionalInterface
  private interface Action {
    Proposal take(Visit visit, Proposal proposal, Form form) throws SQLException;
  }

  private final Site site;
  private final ProposalAnswers answers;
  private final ProposalPageModels pageModels;
  private final Decisions decisions;
  private final LeaveOuts leaveOuts;

  public ProposalPages(
      Site site,
      ProposalAnswers answers,
      ProposalPageModels pageModels,
      Decisions decisions,
      LeaveOuts leaveOuts) {
    this.leaveOuts = leaveOuts;
    this.site = site;
    this.answers = answers;
    this.pageModels = pageModels;
    this.decisions = decisions;
  }

  @GET
  @Path("{id}")
  public Response proposal(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> site.page("proposal", new ProposalPage(model(visit, id), null, "")).build());
  }

  @GET
  @Path("{id}/version")
  public Response version(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.get(
        request,
        visit ->
            Site.guarded(
                    Response.ok(
                        ProposalPageModel.version(answers.find(visit.reviewer(), id)),
                        MediaType.TEXT_PLAIN))
                .build());
  }

  @GET
  @Path("{id}/rows")
  public Response rows(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          ProposalPageModel model = model(visit, id);
          int number = visit.query().number("group", 0, 0, Integer.MAX_VALUE);
          int from = visit.query().number("from", 0, 0, Integer.MAX_VALUE);
          RowsPage page =
              sections(model, visit)
                  .flatMap(
                      section ->
                          section.groups().stream()
                              .map(group -> new RowsPage(model, section, group, from)))
                  .filter(
                      each -> each.group().number() == number && from < each.group().lines().size())
                  .findFirst()
                  .orElseThrow(ProposalPages::noSuchRows);
          return site.page("rows", page).build();
        });
  }

  @GET
  @Path("{id}/row")
  public Response row(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          ProposalPageModel model = model(visit, id);
          int ordinal = visit.query().number("ordinal", 0, 0, Integer.MAX_VALUE);
          Diff.Line line =
              sections(model, visit)
                  .flatMap(section -> section.groups().stream())
                  .flatMap(group -> group.lines().stream())
                  .filter(each -> each.ordinal() == ordinal)
                  .findFirst()
                  .orElseThrow(ProposalPages::noSuchRows);
          return site.page("row", new RowPage(model, line)).build();
        });
  }

  @POST
  @Path("{id}")
  public Response decide(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return act(id, request, this::decide);
  }

  @POST
  @Path("{id}/leave-out")
  public Response leaveOut(@PathParam("id") String id, @Context ContainerRequestContext request) {
    return act(id, request, this::leaveOut);
  }

  /** Shows the proposal as the action leaves it, or as it was with the reason of a refusal. */
  private Response act(String id, ContainerRequestContext request, Action action) {
    return site.post(
        request,
        (visit, form) -> {
          Proposal proposal = answers.find(visit.reviewer(), id);
          try {
            return site.proposalOnceSettled(answers.waiters(), action.take(visit, proposal, form));
          } catch (Refusal refusal) {
            return site.page(
                    "proposal",
                    new ProposalPage(model(visit, id), refusal.problem(), form.text("comment")))
                .status(Problems.status(refusal.problem()))
                .build();
          }
        });
  }

  private Proposal decide(Visit visit, Proposal proposal, Form form) throws SQLException {
    Reviewer reviewer = visit.reviewer();
    if (!form.approves()) {
      return decisions.decline(reviewer, proposal.id(), null, form.text("comment"));
    }
    if (!form.startingWith(TICKED_ROW).isEmpty()) {
      throw new Refusal(
          Reason.INVALID_REQUEST,
          "Rows were ticked to be left out, so nothing was approved.",
          "Tick them again and press Leave out, then approve the new revision.");
    }
    String digest = form.text("digest");
    // With a stale digest the count is beside the point, and the approval says so.
    ProposalPageModel shown = pageModels.of(visit, proposal);
    long rows = shown.digest().equals(digest) ? shown.rows() : 0;
    if (rows > ProposalPageModel.ROWS_WITHOUT_TYPING
        && !form.text("rows").replaceAll("[,.\\s]", "").equals(Long.toString(rows))) {
      throw new Refusal(
          Reason.INVALID_REQUEST,
          "That is not the number of rows, so nothing was approved.",
          "Type how many rows change, side effects included.");
    }
    Binding binding = Coded.find(Binding.class, form.text("binding")).orElse(Binding.EXACT);
    return decisions.approve(reviewer, proposal.id(), digest, binding, form.text("comment"));
  }

  private Proposal leaveOut(Visit visit, Proposal proposal, Form form) throws SQLException {
    List<Integer> ordinals =
        form.startingWith(TICKED_ROW).keySet().stream()
            .map(name -> name.matches("\\d{1,9}") ? Integer.parseInt(name) : -1)
            .toList();
    return leaveOuts.byOrdinals(
        visit.reviewer(), proposal, form.text("digest"), ordinals, form.text("comment"));
  }

  private ProposalPageModel model(Visit visit, String id) throws SQLException {
    return pageModels.of(visit, answers.find(visit.reviewer(), id));
  }

  /**
   * A link to rows names its revision, so that it never shows another revision's in their place.
   */
  private static Stream<Diff.Section> sections(ProposalPageModel model, Visit visit) {
    int revision = model.proposal().revision();
    Diff diff = model.diff();
    return diff == null
            || visit.query().number("revision", revision, 1, Integer.MAX_VALUE) != revision
        ? Stream.empty()
        : diff.sections().stream();
  }

  private static Refusal noSuchRows() {
    return new Refusal(
        Reason.NOT_FOUND,
        "The proposal's present revision has no such rows.",
        "Open the proposal again.");
  }
}
