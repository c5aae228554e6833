package dev.countersign.reviewer.fix;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalBody;
import dev.countersign.guard.syntax.SqlScript;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Refusal;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Problems;
import dev.countersign.reviewer.page.Form;
import dev.countersign.reviewer.page.Frame;
import dev.countersign.reviewer.page.Site;
import dev.countersign.reviewer.page.Visit;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The form in which a person proposes a fix. It leads to the proposal's own page. */
@Path("/fix")
public final class FixPage {
  /**
   * The model of fix.jte. After a refusal, the fields hold what had been typed.
   *
   * @param hasTenants whether the database has tenants, so that the form asks for one
   * @param key makes a form that is sent twice one proposal
   */
  public record Model(
      Frame frame,
      String agent,
      boolean hasTenants,
      String key,
      String sql,
      String intent,
      Fixes.Place place,
      @Nullable Problem refusal) {}

  private final Site site;
  private final ProposalAnswers answers;
  private final LivePolicy livePolicy;
  private final Fixes fixes;

  public FixPage(Site site, ProposalAnswers answers, LivePolicy livePolicy, Fixes fixes) {
    this.site = site;
    this.answers = answers;
    this.livePolicy = livePolicy;
    this.fixes = fixes;
  }

  @GET
  public Response form(@Context ContainerRequestContext request) {
    return site.get(
        request,
        visit -> {
          String agent = Objects.requireNonNullElse(visit.query().text("agent"), "");
          fixes.require(visit.reviewer(), agent);
          return page(visit, agent, "", "", new Fixes.Place(visit.reviewer().tenant(), null), null)
              .build();
        });
  }

  @POST
  public Response propose(@Context ContainerRequestContext request) {
    return site.post(
        request,
        (visit, form) -> {
          String agent = form.text("agent");
          Fixes.Place place = new Fixes.Place(form.optional("tenant"), form.optional("workspace"));
          try {
            Proposal fix = fixes.propose(visit.reviewer(), agent, place, body(form)).proposal();
            return site.proposalOnceSettled(answers.waiters(), fix);
          } catch (Refusal refusal) {
            return page(
                    visit, agent, form.text("sql"), form.text("intent"), place, refusal.problem())
                .status(Problems.status(refusal.problem()))
                .build();
          }
        });
  }

  /** The form becomes the API's request, so that both are checked alike. */
  private static ProposalBody body(Form form) {
    ObjectNode body =
        Json.MAPPER
            .createObjectNode()
            .put("intent", form.optional("intent"))
            .put("idempotency_key", form.optional("key"));
    ArrayNode statements = body.putArray("statements");
    try {
      SqlScript.statements(form.text("sql")).forEach(sql -> statements.addObject().put("sql", sql));
    } catch (Failure e) {
      throw Bodies.invalid(String.valueOf(e.getMessage()), "Nothing was proposed.");
    }
    return Bodies.read(body, ProposalBody.class);
  }

  private Response.ResponseBuilder page(
      Visit visit,
      String agent,
      String sql,
      String intent,
      Fixes.Place place,
      @Nullable Problem refusal)
      throws SQLException {
    boolean hasTenants = !livePolicy.current().policy().tenancy().tables().isEmpty();
    String key = UUID.randomUUID().toString();
    return site.page(
        "fix", new Model(visit.frame(), agent, hasTenants, key, sql, intent, place, refusal));
  }
}
