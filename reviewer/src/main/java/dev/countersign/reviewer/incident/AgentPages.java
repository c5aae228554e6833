package dev.countersign.reviewer.incident;

import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.LivePolicy;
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
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The list of agents, and each agent's page: what it did, and how to stop or reverse that. */
@Path("/agents")
public final class AgentPages {
  private static final int PAGE = 50;
  private static final Duration USUAL_SPAN = Duration.ofHours(1);

  /** One agent, and whether this reviewer may propose a fix through it. */
  public record Item(String name, boolean frozen, boolean takesFixes) {}

  /** The model of agents.jte. */
  public record AgentsPage(Frame frame, List<Item> agents, boolean mayFreeze) {}

  /** The model of agent.jte. {@code older} is the address of the next page. */
  public record AgentPage(
      Frame frame,
      Item agent,
      boolean mayFreeze,
      Instant since,
      @Nullable Instant until,
      List<Proposal> proposals,
      @Nullable String older) {}

  private final Site site;
  private final Database database;
  private final LivePolicy livePolicy;
  private final FreezeSwitch freezes;

  public AgentPages(Site site, Database database, LivePolicy livePolicy, FreezeSwitch freezes) {
    this.site = site;
    this.database = database;
    this.livePolicy = livePolicy;
    this.freezes = freezes;
  }

  /** One tenant's reviewer is not told of agents that may serve only other tenants. */
  @GET
  public Response agents(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          Set<String> names = new TreeSet<>(livePolicy.current().policy().agents().keySet());
          names.addAll(visit.frame().frozenAgents());
          List<Item> items = new ArrayList<>();
          for (String name : names) {
            items.add(item(visit, name));
          }
          items.removeIf(item -> visit.reviewer().isConfinedToTenant() && !item.takesFixes());
          return site.page(
                  "agents", new AgentsPage(visit.frame(), items, freezes.admits(visit.reviewer())))
              .build();
        });
  }

  @GET
  @Path("activity")
  public Response agent(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          String name = visit.query().text("agent");
          if (name == null) {
            return site.redirect("/agents").build();
          }
          Instant since =
              Objects.requireNonNullElse(
                  visit.time("since"),
                  visit.frame().now().minus(USUAL_SPAN).truncatedTo(ChronoUnit.MINUTES));
          Instant until = visit.time("until");
          ProposalSearch.Filter filter =
              new ProposalSearch.Filter(null, name, null, since, until, visit.cursor(), PAGE);
          ProposalSearch.Page found =
              database.call(
                  connection -> ProposalSearch.list(connection, visit.reviewer(), filter));
          String older =
              found.nextCursor() == null
                  ? null
                  : visit.frame().agent(name)
                      + "&since=%s&until=%s&cursor=%d"
                          .formatted(since, Objects.toString(until, ""), found.nextCursor());
          return site.page(
                  "agent",
                  new AgentPage(
                      visit.frame(),
                      item(visit, name),
                      freezes.admits(visit.reviewer()),
                      since,
                      until,
                      found.items(),
                      older))
              .build();
        });
  }

  @POST
  @Path("freeze")
  public Response freeze(@Context ContainerRequestContext request) {
    return set(request, true);
  }

  @POST
  @Path("unfreeze")
  public Response unfreeze(@Context ContainerRequestContext request) {
    return set(request, false);
  }

  private Response set(ContainerRequestContext request, boolean frozen) {
    return site.post(
        request,
        (visit, form) -> {
          String agent = form.optional("agent");
          freezes.set(visit.reviewer(), agent, frozen);
          return site.redirect(agent == null ? "/agents" : Frame.agentPath(agent)).build();
        });
  }

  private Item item(Visit visit, String name) throws SQLException {
    return new Item(
        name,
        visit.frame().isFrozen(name),
        livePolicy
            .current()
            .policy()
            .agent(name)
            .filter(agent -> agent.takesFixesFrom(visit.reviewer().groups()))
            .isPresent());
  }
}
