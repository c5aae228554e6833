package dev.countersign.reviewer.page;

import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.http.Query;
import dev.countersign.reviewer.text.RowKeys;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.store.Database;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.ProposalSearch;
import dev.countersign.store.records.ProposalSearch.Filter;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The queue and the history. They show counts and names, and nothing that could need a mask. */
@Path("/")
public final class ListPages {
  private static final int PAGE = 50;
  private static final List<String> FIELDS = List.of("agent", "table", "state", "since", "until");

  /**
   * The model of queue.jte.
   *
   * @param held approved proposals that a freeze holds back
   * @param older the address of the next page
   */
  public record QueuePage(
      Frame frame,
      List<Proposal> waiting,
      List<Proposal> held,
      Control control,
      @Nullable String older) {}

  /** The model of history.jte; {@code asked} holds the search's fields as they were typed. */
  public record HistoryPage(
      Frame frame,
      Map<String, String> asked,
      List<Proposal> found,
      @Nullable String older,
      @Nullable Problem problem) {}

  private final Site site;
  private final Database database;
  private final LivePolicy livePolicy;
  private final Catalogs catalogs;

  public ListPages(Site site, Database database, LivePolicy livePolicy, Catalogs catalogs) {
    this.site = site;
    this.database = database;
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
  }

  @GET
  public Response queue(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          ProposalSearch.Page waiting =
              search(
                  visit,
                  new Filter(State.AWAITING_REVIEW, null, null, null, null, cursor(visit), PAGE));
          Control control = database.call(Control::read);
          boolean anyFreeze =
              control.frozen() || control.diverged() || !control.frozenAgents().isEmpty();
          List<Proposal> held =
              anyFreeze
                  ? search(visit, new Filter(State.APPROVED, null, null, null, null, null, PAGE))
                      .items()
                  : List.of();
          return site.page(
                  "queue",
                  new QueuePage(
                      visit.frame(), waiting.items(), held, control, older("/?", waiting)))
              .build();
        });
  }

  @GET
  @Path("history")
  public Response history(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          Query query = visit.query();
          Map<String, String> asked = new LinkedHashMap<>();
          FIELDS.forEach(
              field -> asked.put(field, Objects.requireNonNullElse(query.text(field), "")));
          StringBuilder path = new StringBuilder("/history?");
          asked.forEach(
              (field, text) ->
                  path.append(field + "=" + URLEncoder.encode(text, StandardCharsets.UTF_8) + "&"));
          try {
            ProposalSearch.Page found =
                search(
                    visit,
                    new Filter(
                        query.choice("state", State.class),
                        query.parsed("agent", String::strip, "a name"),
                        table(query),
                        time(query, "since"),
                        time(query, "until"),
                        cursor(visit),
                        PAGE));
            return site.page(
                    "history",
                    new HistoryPage(
                        visit.frame(), asked, found.items(), older(path.toString(), found), null))
                .build();
          } catch (Refusal refusal) {
            return site.page(
                    "history",
                    new HistoryPage(visit.frame(), asked, List.of(), null, refusal.problem()))
                .status(400)
                .build();
          }
        });
  }

  private ProposalSearch.Page search(Visit visit, Filter filter) throws SQLException {
    return database.call(connection -> ProposalSearch.list(connection, visit.reviewer(), filter));
  }

  private static @Nullable Long cursor(Visit visit) {
    return visit.query().parsed("cursor", Long::valueOf, "a number");
  }

  private static @Nullable String older(String path, ProposalSearch.Page page) {
    return page.nextCursor() == null ? null : path + "cursor=" + page.nextCursor();
  }

  /** A name means here what it does in blame. */
  private @Nullable QualifiedName table(Query query) throws SQLException {
    String typed = query.text("table");
    return typed == null
        ? null
        : RowKeys.table(typed, catalogs.current(livePolicy.current().policy()));
  }

  /** A browser's time field gives no zone; the page says that it means UTC. */
  private static @Nullable Instant time(Query query, String name) {
    String text = query.text(name);
    return text != null && text.matches("\\d{4}-\\d\\d-\\d\\dT[\\d:]+")
        ? query.parsed(
            name, local -> LocalDateTime.parse(local).toInstant(ZoneOffset.UTC), "a date and time")
        : query.time(name);
  }
}
