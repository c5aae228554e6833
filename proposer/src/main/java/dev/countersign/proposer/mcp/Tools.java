package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.ProposalView;
import dev.countersign.api.UndoRequests;
import dev.countersign.api.Wait;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.proposer.catalog.CatalogAnswer;
import dev.countersign.proposer.catalog.CatalogPages;
import dev.countersign.proposer.catalog.CatalogRequest;
import dev.countersign.proposer.proposal.ProposalSubmitter;
import dev.countersign.proposer.statement.QueryRequest;
import dev.countersign.proposer.statement.RequestContext;
import dev.countersign.proposer.statement.StatementRequest;
import dev.countersign.proposer.statement.Statements;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each MCP tool does: the same as its route, for the same caller. tools.yaml describes them.
 */
public final class Tools {
  /** Hosts give up on a call at about 30 seconds. */
  static final int LONGEST_WAIT_SECONDS = 25;

  private static final int USUAL_WAIT_SECONDS = 15;

  /** A catalog larger than this would crowd a model's context, so only its names are given. */
  private static final int LARGEST_CATALOG = 80_000;

  private record Named(@Nullable String schema, @Nullable String relation) {}

  private record Planning(@Nullable Boolean plan) {}

  private record Id(@Nullable String id) {}

  private record Waiting(@JsonProperty("wait") @Nullable Integer seconds, @Nullable String until) {}

  private final ProposalAnswers answers;
  private final UndoRequests undos;
  private final CatalogPages catalog;
  private final Statements statements;
  private final ProposalSubmitter submitter;

  public Tools(
      ProposalAnswers answers,
      CatalogPages catalog,
      Statements statements,
      ProposalSubmitter submitter,
      UndoRequests undos) {
    this.undos = undos;
    this.answers = answers;
    this.catalog = catalog;
    this.statements = statements;
    this.submitter = submitter;
  }

  JsonNode call(String tool, RequestContext requestContext, ObjectNode sent) throws SQLException {
    ObjectNode arguments = sent.deepCopy();
    Agent agent = requestContext.agent();
    Object result =
        switch (tool) {
          case "catalog" -> catalog(agent, arguments);
          case "describe" -> describe(agent, arguments);
          case "check_statement" -> {
            boolean plans =
                !Boolean.FALSE.equals(Bodies.read(take(arguments, "plan"), Planning.class).plan());
            yield statements.check(
                requestContext,
                plans ? Statements.Kind.CHECK : Statements.Kind.POLICY_CHECK,
                Bodies.read(arguments, StatementRequest.class));
          }
          case "explain_statement" ->
              statements.check(
                  requestContext,
                  Statements.Kind.EXPLAIN,
                  Bodies.read(arguments, StatementRequest.class));
          case "select" ->
              statements.query(requestContext, Bodies.read(arguments, QueryRequest.class));
          case "propose" -> propose(agent, arguments);
          case "proposal_status" -> {
            Permissions.requireAnyScope(agent);
            Wait wait = waiting(arguments, 0);
            yield settled(answers.find(agent, id(arguments)), wait, agent);
          }
          case "withdraw" -> answers.views().of(submitter.withdraw(agent, id(arguments)), agent);
          case "undo" -> undo(agent, arguments);
          default ->
              throw new IllegalArgumentException("tools.yaml lists a tool with no code: " + tool);
        };
    return Json.MAPPER.valueToTree(result);
  }

  /** One schema's catalog, if the agent can see that schema. */
  Optional<String> schema(RequestContext requestContext, String schema) throws SQLException {
    String page = catalog.schemas(requestContext.agent(), CatalogRequest.of(schema));
    return Json.read(page, JsonNode.class).path("schemas").isEmpty()
        ? Optional.empty()
        : Optional.of(page);
  }

  private JsonNode catalog(Agent agent, ObjectNode arguments) throws SQLException {
    if (arguments.path("schemas").isTextual()) {
      arguments.set(
          "schemas", Json.MAPPER.valueToTree(arguments.path("schemas").asText().split(" *, *")));
    }
    String page = catalog.schemas(agent, Bodies.read(arguments, CatalogRequest.class));
    ObjectNode answer = Json.read(page, ObjectNode.class);
    if (page.length() > LARGEST_CATALOG) {
      answer
          .path("schemas")
          .forEach(
              schema ->
                  schema
                      .path("relations")
                      .forEach(relation -> ((ObjectNode) relation).retain("name", "relkind")));
      answer.put(
          "hint",
          "The catalog is large, so these are names only. Call describe for each table that you need.");
    }
    return answer;
  }

  private CatalogAnswer describe(Agent agent, ObjectNode arguments) throws SQLException {
    Named named = Bodies.read(take(arguments, "schema", "relation"), Named.class);
    String relation = named.relation();
    if (relation == null) {
      throw Bodies.invalid("relation is missing.", "Give a table's name, such as orders.");
    }
    return catalog.relation(
        agent, named.schema(), relation, Bodies.read(arguments, CatalogRequest.class));
  }

  private ProposalView propose(Agent agent, ObjectNode arguments) throws SQLException {
    Wait wait = waiting(arguments, USUAL_WAIT_SECONDS);
    ProposalBody body = Bodies.read(arguments, ProposalBody.class);
    if (body.idempotencyKey() == null) {
      throw Bodies.invalid(
          "idempotency_key is required, so that a retry cannot make the change twice.",
          "Invent a unique key for this change, and send the same one if you call again.");
    }
    return answers
        .views()
        .of(
            submitter
                .propose(agent, body, wait)
                .thenCompose(ProposalSubmitter.Receipt::settled)
                .join(),
            agent);
  }

  private ProposalView undo(Agent agent, ObjectNode arguments) throws SQLException {
    Wait wait = waiting(arguments, USUAL_WAIT_SECONDS);
    String id = id(take(arguments, "id"));
    return settled(
        undos.undo(agent, id, Bodies.read(arguments, UndoRequests.Body.class)).proposal(),
        wait,
        agent);
  }

  private ProposalView settled(Proposal proposal, Wait wait, Agent agent) throws SQLException {
    return answers
        .views()
        .of(answers.waiters().await(proposal, wait::isOver, wait.time()).join(), agent);
  }

  /** A longer wait than a host would bear is shortened, not refused. */
  private static Wait waiting(ObjectNode arguments, int usualSeconds) {
    Waiting asked = Bodies.read(take(arguments, "wait", "until"), Waiting.class);
    int seconds =
        Objects.requireNonNullElse(
            asked.seconds(), asked.until() == null ? usualSeconds : USUAL_WAIT_SECONDS);
    if (seconds < 0 || (asked.until() != null && !asked.until().equals("final"))) {
      throw Bodies.invalid(
          "wait must be 0 or more, and until must be final.", "Correct them, or leave them out.");
    }
    return new Wait(
        Duration.ofSeconds(Math.min(seconds, LONGEST_WAIT_SECONDS - 1)), asked.until() != null);
  }

  private static String id(ObjectNode arguments) {
    String id = Bodies.read(arguments, Id.class).id();
    if (id == null) {
      throw Bodies.invalid("id is missing.", "Give the id that propose returned.");
    }
    return id;
  }

  /** Moves these fields, which a route takes in its URL, out of the arguments. */
  private static ObjectNode take(ObjectNode arguments, String... fields) {
    ObjectNode taken = Json.MAPPER.createObjectNode();
    Stream.of(fields)
        .filter(arguments::has)
        .forEach(field -> taken.set(field, arguments.remove(field)));
    return taken;
  }
}
