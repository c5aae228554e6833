package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.identity.Agent;
import dev.countersign.proposer.statement.RequestContext;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Answers MCP's JSON-RPC messages, in every revision of {@link McpHeaders#REVISIONS}. It keeps no
 * state between them. The Java SDK is not used, because it does not speak the current revision.
 */
final class McpServer {
  private static final String CATALOG_URI = "countersign://catalog/";
  private static final String JSON = "application/json";
  private static final int LARGEST_BATCH = 16;

  /** A policy change is live within two seconds, so a host should keep no list for long. */
  private static final int FRESH_MILLIS = 2000;

  /** An HTTP status, and a body unless the message needs no answer. */
  record Reply(int status, @Nullable JsonNode body) {
    static final Reply NONE = new Reply(202, null);
  }

  private final Tools tools;

  McpServer(Tools tools) {
    this.tools = tools;
  }

  Reply answer(RequestContext caller, McpHeaders headers, JsonNode body) {
    if (!body.isArray() || body.isEmpty() || !headers.allowBatches()) {
      return answerOne(caller, headers, body);
    }
    if (body.size() > LARGEST_BATCH) {
      return invalid("A batch may have at most " + LARGEST_BATCH + " messages.");
    }
    ArrayNode replies = Json.MAPPER.createArrayNode();
    for (JsonNode message : body) {
      JsonNode reply = answerOne(caller, headers, message).body();
      if (reply != null) {
        replies.add(reply);
      }
    }
    return replies.isEmpty() ? Reply.NONE : new Reply(200, replies);
  }

  private Reply answerOne(RequestContext caller, McpHeaders headers, JsonNode message) {
    JsonNode id = message.path("id");
    boolean isResponse = message.has("result") || message.has("error");
    if (!message.path("jsonrpc").asText().equals("2.0")
        || !(isResponse || message.path("method").isTextual())
        || !(id.isMissingNode() || id.isTextual() || id.isIntegralNumber())) {
      return invalid("Send one JSON-RPC 2.0 message.");
    }
    if (isResponse || id.isMissingNode()) {
      return Reply.NONE;
    }
    try {
      String method = message.path("method").asText();
      JsonNode params = message.path("params");
      ObjectNode result =
          headers.check(message)
              ? current(caller, method, params)
              : earlier(caller, method, params);
      return new Reply(
          200, object().put("jsonrpc", "2.0").<ObjectNode>set("id", id).set("result", result));
    } catch (McpError e) {
      return e.reply(id);
    } catch (SQLException | RuntimeException e) {
      Problem problem = tools.explain(e);
      return new McpError(McpError.Code.INTERNAL_ERROR, problem.message() + " " + problem.hint())
          .reply(id);
    }
  }

  private ObjectNode current(RequestContext caller, String method, JsonNode params)
      throws SQLException {
    ObjectNode result =
        method.equals("server/discover")
            ? introduction().set("supportedVersions", Json.MAPPER.valueToTree(McpHeaders.REVISIONS))
            : shared(caller, method, params, true);
    if (!method.equals("tools/call")) {
      result.put("ttlMs", FRESH_MILLIS).put("cacheScope", "private");
    }
    result.putObject("_meta").set(McpHeaders.META_PREFIX + "serverInfo", serverInfo());
    return result.put("resultType", "complete");
  }

  private ObjectNode earlier(RequestContext caller, String method, JsonNode params)
      throws SQLException {
    return switch (method) {
      case "initialize" -> {
        String asked = params.path("protocolVersion").asText();
        int agreed = Math.max(1, McpHeaders.REVISIONS.indexOf(asked));
        yield introduction()
            .put("protocolVersion", McpHeaders.REVISIONS.get(agreed))
            .set("serverInfo", serverInfo());
      }
      case "ping" -> object();
      default -> shared(caller, method, params, false);
    };
  }

  private ObjectNode shared(RequestContext caller, String method, JsonNode params, boolean current)
      throws SQLException {
    return switch (method) {
      case "tools/list" -> object().set("tools", tools.offeredTo(caller.agent()));
      case "tools/call" -> call(caller, params);
      case "resources/list" -> resources(caller.agent());
      case "resources/templates/list" -> {
        ObjectNode result = object();
        result
            .putArray("resourceTemplates")
            .add(resource("catalog").put("uriTemplate", CATALOG_URI + "{schema}"));
        yield result;
      }
      case "resources/read" -> read(caller.agent(), params.path("uri").asText(), current);
      default ->
          throw new McpError(
              current ? 404 : 200,
              McpError.Code.METHOD_NOT_FOUND,
              "There is no method " + method + ".",
              null);
    };
  }

  private ObjectNode call(RequestContext caller, JsonNode params) {
    String name = params.path("name").asText();
    Tool tool =
        Tool.named(name)
            .orElseThrow(
                () ->
                    new McpError(
                        McpError.Code.INVALID_PARAMS, "There is no tool named '" + name + "'."));
    JsonNode arguments = params.path("arguments");
    if (!(arguments.isObject() || arguments.isMissingNode() || arguments.isNull())) {
      throw new McpError(McpError.Code.INVALID_PARAMS, "A tool's arguments must be an object.");
    }
    Tools.Result answer = tools.call(tool, caller, arguments);
    ObjectNode result =
        object().put("isError", answer.isError()).set("structuredContent", answer.json());
    result
        .putArray("content")
        .addObject()
        .put("type", "text")
        .put("text", Json.write(answer.json()));
    return result;
  }

  private ObjectNode resources(Agent agent) throws SQLException {
    ObjectNode result = object();
    ArrayNode resources = result.putArray("resources");
    for (String schema : tools.schemas(agent)) {
      String encoded = URLEncoder.encode(schema, StandardCharsets.UTF_8).replace("+", "%20");
      resources.add(resource(schema).put("uri", CATALOG_URI + encoded));
    }
    return result;
  }

  private ObjectNode read(Agent agent, String uri, boolean current) throws SQLException {
    String schema = schemaIn(uri);
    if (schema == null || !tools.schemas(agent).contains(schema)) {
      throw new McpError(
          current ? McpError.Code.INVALID_PARAMS : McpError.Code.RESOURCE_NOT_FOUND,
          "There is no resource " + uri + ".");
    }
    ObjectNode result = object();
    result
        .putArray("contents")
        .addObject()
        .put("uri", uri)
        .put("mimeType", JSON)
        .put("text", Json.write(tools.schema(agent, schema)));
    return result;
  }

  private static @Nullable String schemaIn(String uri) {
    try {
      return uri.startsWith(CATALOG_URI)
          ? URLDecoder.decode(
              uri.substring(CATALOG_URI.length()).replace("+", "%2B"), StandardCharsets.UTF_8)
          : null;
    } catch (IllegalArgumentException badEscape) {
      return null;
    }
  }

  private static ObjectNode resource(String name) {
    return object()
        .put("name", name)
        .put(
            "description", "The tables, views and functions of one schema that this agent may use.")
        .put("mimeType", JSON);
  }

  private ObjectNode introduction() {
    ObjectNode result = object().put("instructions", tools.instructions());
    ObjectNode capabilities = result.putObject("capabilities");
    capabilities.putObject("tools");
    capabilities.putObject("resources");
    return result;
  }

  private static ObjectNode serverInfo() {
    String version = McpServer.class.getPackage().getImplementationVersion();
    return object()
        .put("name", "countersign")
        .put("version", Objects.requireNonNullElse(version, "unreleased"));
  }

  private static Reply invalid(String message) {
    return McpError.badRequest(McpError.Code.INVALID_REQUEST, message).reply(null);
  }

  private static ObjectNode object() {
    return Json.MAPPER.createObjectNode();
  }
}
