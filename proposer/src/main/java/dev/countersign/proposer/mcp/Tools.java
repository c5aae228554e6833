package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.identity.Agent;
import dev.countersign.platform.Health;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.BundledYaml;
import dev.countersign.platform.http.Problems;
import dev.countersign.platform.settings.McpSettings;
import dev.countersign.proposer.catalog.CatalogAnswer;
import dev.countersign.proposer.catalog.CatalogPages;
import dev.countersign.proposer.catalog.CatalogRequest;
import dev.countersign.proposer.statement.Answer;
import dev.countersign.proposer.statement.QueryRequest;
import dev.countersign.proposer.statement.RequestContext;
import dev.countersign.proposer.statement.StatementRequest;
import dev.countersign.proposer.statement.Statements;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What each MCP tool does: the same as its route, for the same caller, within a size limit. */
public final class Tools {
  /** A tool's answer. A refusal is one too, so that the model can read it and act on it. */
  record Result(ObjectNode json, boolean isError) {}

  private record RelationName(@Nullable String schema, @Nullable String relation) {}

  private record Planning(@Nullable Boolean plan) {}

  private final JsonNode descriptions = BundledYaml.read(Tools.class, "tools.yaml");
  private final LivePolicy livePolicy;
  private final CatalogPages catalog;
  private final Statements statements;
  private final ProposalTools proposals;
  private final AnswerLimit wholeLimit;
  private final Health health;

  public Tools(
      LivePolicy livePolicy,
      CatalogPages catalog,
      Statements statements,
      ProposalTools proposals,
      McpSettings settings,
      Health health) {
    this.health = health;
    this.livePolicy = livePolicy;
    this.catalog = catalog;
    this.statements = statements;
    this.proposals = proposals;
    this.wholeLimit = new AnswerLimit(settings.maxResultChars());
  }

  Problem explain(Exception failure) {
    return Problems.of(failure, health);
  }

  String instructions() {
    return descriptions.path("instructions").asText();
  }

  /** The descriptions of the tools that this agent's profile and scopes let it use. */
  ArrayNode offeredTo(Agent agent) throws SQLException {
    ArrayNode offered = Json.MAPPER.createArrayNode();
    for (Tool tool : usableBy(agent)) {
      offered.addObject().put("name", tool.code()).setAll((ObjectNode) description(tool));
    }
    return offered;
  }

  Result call(Tool tool, RequestContext caller, JsonNode sent) {
    ObjectNode notes = Json.MAPPER.createObjectNode();
    ObjectNode answer;
    try {
      ToolArguments arguments = new ToolArguments(sent, description(tool).path("inputSchema"));
      arguments.ignored().forEach(name -> notes.withArrayProperty("ignored_arguments").add(name));
      Object made = run(tool, caller, arguments, wholeLimit.leavingRoomFor(notes));
      answer = made instanceof ObjectNode tree ? tree : Json.MAPPER.valueToTree(made);
    } catch (SQLException | RuntimeException e) {
      answer = Json.MAPPER.valueToTree(Answer.Refused.of(explain(e)));
    }
    boolean isError =
        !answer.path("ok").asBoolean(true)
            || (answer.path("problem").isObject()
                && tool != Tool.PROPOSAL_STATUS
                && tool != Tool.JOB_STATUS);
    AnswerLimit limit = isError ? wholeLimit.forErrors() : wholeLimit;
    return new Result(limit.fit(answer.setAll(notes), tool.howToGetTheRest()), isError);
  }

  /** The schemas whose catalogs this agent may read. */
  List<String> schemas(Agent agent) throws SQLException {
    return usableBy(agent).contains(Tool.CATALOG)
        ? catalog.catalog(agent, CatalogRequest.ALL).schemas().stream()
            .map(CatalogAnswer.SchemaEntry::name)
            .toList()
        : List.of();
  }

  /** One schema's catalog, or its first page. */
  ObjectNode schema(Agent agent, String schema) throws SQLException {
    return wholeLimit.fit(
        new CatalogPager(null, null)
            .catalog(catalog.catalog(agent, CatalogRequest.of(schema)), wholeLimit),
        Tool.CATALOG.howToGetTheRest());
  }

  private List<Tool> usableBy(Agent agent) throws SQLException {
    return livePolicy.current().policy().agent(agent.name()).stream()
        .flatMap(
            policy -> Arrays.stream(Tool.values()).filter(tool -> tool.isOfUseTo(agent, policy)))
        .toList();
  }

  private JsonNode description(Tool tool) {
    return descriptions.path("tools").path(tool.code());
  }

  private Object run(Tool tool, RequestContext caller, ToolArguments arguments, AnswerLimit limit)
      throws SQLException {
    Agent agent = caller.agent();
    return switch (tool) {
      case CATALOG ->
          pager(arguments)
              .catalog(catalog.catalog(agent, arguments.rest(CatalogRequest.class)), limit);
      case DESCRIBE -> pager(arguments).relation(describe(agent, arguments), limit);
      case CHECK_STATEMENT ->
          statements.check(
              caller,
              Boolean.FALSE.equals(arguments.take(Planning.class, "plan").plan())
                  ? Statements.Kind.POLICY_CHECK
                  : Statements.Kind.CHECK,
              arguments.rest(StatementRequest.class));
      case EXPLAIN_STATEMENT ->
          statements.check(caller, Statements.Kind.EXPLAIN, arguments.rest(StatementRequest.class));
      case SELECT -> {
        Answer answer = statements.query(caller, arguments.rest(QueryRequest.class));
        yield answer instanceof Answer.Rows rows ? firstRows(rows, limit) : answer;
      }
      case PROPOSE -> proposals.propose(caller, arguments);
      case PROPOSAL_STATUS -> proposals.status(caller, arguments);
      case LIST_PROPOSALS -> proposals.list(agent, arguments, limit);
      case START_JOB -> proposals.startJob(caller, arguments);
      case JOB_STATUS -> proposals.jobStatus(caller, arguments);
      case WITHDRAW -> proposals.withdraw(agent, arguments);
      case UNDO -> proposals.undo(caller, arguments);
    };
  }

  private static CatalogPager pager(ToolArguments arguments) {
    return arguments.take(CatalogPager.class, "search", "cursor");
  }

  private CatalogAnswer describe(Agent agent, ToolArguments arguments) throws SQLException {
    RelationName name = arguments.take(RelationName.class, "schema", "relation");
    String relation = name.relation();
    if (relation == null) {
      throw Bodies.invalid("relation is missing.", "Give a table's name, such as orders.");
    }
    return catalog.relation(agent, name.schema(), relation, arguments.rest(CatalogRequest.class));
  }

  private static ObjectNode firstRows(Answer.Rows all, AnswerLimit limit) {
    IntFunction<ObjectNode> withFirst =
        count -> {
          ObjectNode answer =
              Json.MAPPER.valueToTree(
                  new Answer.Rows(
                      true, all.columns(), all.rows().subList(0, count), false, all.check()));
          return all.truncated() || count < all.rows().size()
              ? AnswerLimit.truncated(
                  answer,
                  "More rows follow. To read on, use ORDER BY with a WHERE on the last key, or skip %d more with OFFSET."
                      .formatted(count))
              : answer;
        };
    return withFirst.apply(limit.mostThatFit(all.rows().size(), withFirst));
  }
}
