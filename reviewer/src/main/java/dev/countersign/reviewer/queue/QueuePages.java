package dev.countersign.reviewer.queue;

import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.reviewer.decision.BulkDecisions;
import dev.countersign.reviewer.decision.Eligibility;
import dev.countersign.reviewer.diff.Diffs;
import dev.countersign.reviewer.masking.MaskedEffect;
import dev.countersign.reviewer.masking.MaskedEffects;
import dev.countersign.reviewer.page.Frame;
import dev.countersign.reviewer.page.Site;
import dev.countersign.reviewer.page.Visit;
import dev.countersign.store.Database;
import dev.countersign.store.records.ProposalSearch;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The queue, the page on which alike proposals are decided together, and the way to the next. */
@Path("/")
public final class QueuePages {
  private static final int PAGE = 200;

  /**
   * The model of queue.jte.
   *
   * @param held approved proposals that a freeze holds back
   * @param cursor that of this page, for its links
   * @param older that of the next page
   */
  public record QueuePage(
      Frame frame,
      List<AlikeGroup> groups,
      List<Proposal> held,
      @Nullable Long cursor,
      @Nullable Long older) {
    public int size() {
      return groups.stream().mapToInt(AlikeGroup::size).sum();
    }

    public String link(AlikeGroup group) {
      return frame.base()
          + "/alike?id="
          + group.first().proposal().id()
          + (cursor == null ? "" : "&cursor=" + cursor);
    }
  }

  /** The model of alike.jte. */
  public record AlikePage(Frame frame, AlikeGroup group) {}

  /** The model of decided.jte: how many decisions were recorded, and those that were not. */
  public record DecidedPage(
      Frame frame, boolean approved, int decided, List<BulkDecisions.Result> refused) {}

  private final Site site;
  private final Database database;
  private final MaskedEffects maskedEffects;
  private final Diffs diffs;
  private final BulkDecisions decisions;

  public QueuePages(
      Site site,
      Database database,
      MaskedEffects maskedEffects,
      Diffs diffs,
      BulkDecisions decisions) {
    this.site = site;
    this.database = database;
    this.maskedEffects = maskedEffects;
    this.diffs = diffs;
    this.decisions = decisions;
  }

  @GET
  public Response queue(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          ProposalSearch.Page waiting = list(visit, State.AWAITING_REVIEW, visit.cursor());
          List<Proposal> held =
              visit.frame().hasFreeze() ? list(visit, State.APPROVED, null).items() : List.of();
          return site.page(
                  "queue",
                  new QueuePage(
                      visit.frame(),
                      groups(visit, waiting),
                      held,
                      visit.cursor(),
                      waiting.nextCursor()))
              .build();
        });
  }

  /** Unlike the queue this page never refreshes itself, so nothing joins a group unseen. */
  @GET
  @Path("alike")
  public Response alike(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          UUID id = visit.query().parsed("id", UUID::fromString, "a proposal's id");
          return groups(visit, list(visit, State.AWAITING_REVIEW, visit.cursor())).stream()
              .filter(group -> id != null && group.has(id))
              .findFirst()
              .map(
                  group ->
                      group.size() == 1
                          ? site.redirect("/proposals/" + id)
                          : site.page("alike", new AlikePage(visit.frame(), group)))
              .orElseGet(() -> site.redirect("/"))
              .build();
        });
  }

  @POST
  @Path("alike")
  public Response decide(@Context ContainerRequestContext request) {
    return site.post(
        request,
        (visit, form) -> {
          boolean approve = form.approves();
          List<BulkDecisions.Item> items = new ArrayList<>();
          form.startingWith("item.")
              .forEach((id, digest) -> items.add(new BulkDecisions.Item(id, digest)));
          List<BulkDecisions.Result> refused =
              decisions.decide(visit.reviewer(), approve, items, form.text("comment")).stream()
                  .filter(result -> result.problem() != null)
                  .toList();
          return site.page(
                  "decided",
                  new DecidedPage(visit.frame(), approve, items.size() - refused.size(), refused))
              .build();
        });
  }

  /** Leads to the proposal that follows {@code after} in the queue and that one may approve. */
  @GET
  @Path("next")
  public Response next(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          Instant after = visit.query().time("after");
          List<Proposal> open =
              list(visit, State.AWAITING_REVIEW, null).items().stream()
                  .filter(each -> !each.submission().at().equals(after))
                  .filter(each -> Eligibility.whyNot(each, visit.reviewer()).isEmpty())
                  .toList();
          return site.redirect(
                  open.stream()
                      .filter(each -> after == null || each.submission().at().isBefore(after))
                      .findFirst()
                      .or(() -> open.stream().findFirst())
                      .map(each -> "/proposals/" + each.id())
                      .orElse("/"))
              .build();
        });
  }

  private List<AlikeGroup> groups(Visit visit, ProposalSearch.Page page) throws SQLException {
    List<Waiting> queue = new ArrayList<>();
    for (Proposal proposal : page.items()) {
      int rows = proposal.effect().map(EffectSummary::rows).orElse(0);
      if (rows == 0 || rows > Waiting.MOST_ROWS) {
        // Of these the queue shows only counts and names, which need no mask.
        queue.add(new Waiting(proposal, List.of()));
      } else {
        MaskedEffect effect = maskedEffects.latest(visit.reviewer(), proposal);
        queue.add(new Waiting(effect.mask(proposal), effect.changes()));
      }
    }
    return AlikeGroup.of(queue, diffs.columnRoles());
  }

  private ProposalSearch.Page list(Visit visit, State state, @Nullable Long cursor)
      throws SQLException {
    ProposalSearch.Filter filter =
        new ProposalSearch.Filter(state, null, null, null, null, cursor, PAGE);
    return database.call(connection -> ProposalSearch.list(connection, visit.reviewer(), filter));
  }
}
