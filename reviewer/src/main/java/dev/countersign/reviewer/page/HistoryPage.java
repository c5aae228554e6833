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
import dev.countersign.store.records.ProposalSearch;
import dev.countersign.store.records.ProposalSearch.Filter;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The history. It shows counts and names, and nothing that could need a mask. */
@Path("/history")
public final class HistoryPage {
  private static final int PAGE = 50;
  private static final List<String> FIELDS = List.of("agent", "table", "state", "since", "until");

  /** The model of history.jte; {@code asked} holds the search's fields as they were typed. */
  public record Model(
      Frame frame,
      Map<String, String> asked,
      List<Proposal> found,
      @Nullable String older,
      @Nullable Problem problem) {}

  private final Site site;
  private final Database database;
  private final LivePolicy livePolicy;
  private final Catalogs catalogs;

  public HistoryPage(Site site, Database database, LivePolicy livePolicy, Catalogs catalogs) {
    this.site = site;
    this.database = database;
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
  }

  @GET
  public Response history(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          Query query = visit.query();
          Map<String, String> asked = new LinkedHashMap<>();
          FIELDS.forEach(
              field -> asked.put(field, Objects.requireNonNullElse(query.text(field), "")));
          StringBuilder path = new StringBuilder(visit.frame().base() + "/history?");
          asked.forEach((field, text) -> path.append(field + "=" + Frame.encoded(text) + "&"));
          try {
            ProposalSearch.Page found =
                search(
                    visit,
                    new Filter(
                        query.choice("state", State.class),
                        query.parsed("agent", String::strip, "a name"),
                        table(query),
                        visit.time("since"),
                        visit.time("until"),
                        visit.cursor(),
                        PAGE));
            return site.page(
                    "history",
                    new Model(
                        visit.frame(), asked, found.items(), older(path.toString(), found), null))
                .build();
          } catch (Refusal refusal) {
            return site.page(
                    "history", new Model(visit.frame(), asked, List.of(), null, refusal.problem()))
                .status(400)
                .build();
          }
        });
  }

  private ProposalSearch.Page search(Visit visit, Filter filter) throws SQLException {
    return database.call(connection -> ProposalSearch.list(connection, visit.reviewer(), filter));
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
}
