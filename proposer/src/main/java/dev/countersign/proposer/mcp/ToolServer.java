package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.platform.http.BundledYaml;
import dev.countersign.platform.http.Problems;
import dev.countersign.proposer.statement.Answer;
import dev.countersign.proposer.statement.RequestContext;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpStatelessServerFeatures.SyncResourceTemplateSpecification;
import io.modelcontextprotocol.server.McpStatelessServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.server.McpStatelessServerHandler;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import io.modelcontextprotocol.spec.ProtocolVersions;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The MCP SDK's server, fed one message at a time on the caller's thread. */
final class ToolServer {
  static final List<String> VERSIONS =
      List.of(
          ProtocolVersions.MCP_2024_11_05,
          ProtocolVersions.MCP_2025_03_26,
          ProtocolVersions.MCP_2025_06_18,
          ProtocolVersions.MCP_2025_11_25);

  private static final String CATALOG_URI = "countersign://catalog/";
  private static final String JSON = "application/json";
  private static final String ASKER = "asker";

  /** Tools read their arguments as they were sent, since the SDK's copy rounds numbers. */
  private static final String ARGUMENTS = "arguments";

  private final Tools tools;
  private final ObjectMapper mapper = new ObjectMapper();
  private @Nullable McpStatelessServerHandler handler;

  ToolServer(Tools tools) {
    this.tools = tools;
  }

  /** A reply to a message that has no usable id. */
  static ObjectNode error(int code, @Nullable String message) {
    ObjectNode reply =
        Json.MAPPER.createObjectNode().put("jsonrpc", McpSchema.JSONRPC_VERSION).putNull("id");
    reply.putObject("error").put("code", code).put("message", message);
    return reply;
  }

  /** The reply, unless the message needs none. */
  Optional<JsonNode> handle(RequestContext requestContext, JsonNode message) {
    JsonNode id = message.path("id");
    boolean isReply = message.has("result") || message.has("error");
    if (!message.path("jsonrpc").asText().equals(McpSchema.JSONRPC_VERSION)
        || !(isReply || message.path("method").isTextual())
        || !(id.isMissingNode()
            || id.isTextual()
            || (id.isIntegralNumber() && id.canConvertToLong()))) {
      return Optional.of(
          error(McpSchema.ErrorCodes.INVALID_REQUEST, "Send one JSON-RPC 2.0 message."));
    }
    if (isReply || id.isMissingNode()) {
      return Optional.empty();
    }
    McpTransportContext context =
        McpTransportContext.create(
            Map.of(ASKER, requestContext, ARGUMENTS, message.path("params").path(ARGUMENTS)));
    try {
      McpSchema.JSONRPCRequest request =
          mapper.convertValue(message, McpSchema.JSONRPCRequest.class);
      return Optional.of(
          mapper.valueToTree(
              handler()
                  .handleRequest(context, request)
                  .contextWrite(reactor -> reactor.put(McpTransportContext.KEY, context))
                  .block()));
    } catch (McpError e) {
      return Optional.of(error(e.getJsonRpcError().code(), e.getMessage()).set("id", id));
    } catch (IllegalArgumentException | NullPointerException e) {
      // The SDK throws these for params of the wrong shape, and for none.
      return Optional.of(
          error(McpSchema.ErrorCodes.INVALID_PARAMS, "The params do not fit the method.")
              .set("id", id));
    }
  }

  /** Built at first use: it costs a second, and many installations never use MCP. */
  private synchronized McpStatelessServerHandler handler() {
    if (handler == null) {
      JsonNode description = BundledYaml.read(ToolServer.class, "tools.yaml");
      McpJsonMapper json = new JacksonMcpJsonMapper(mapper);
      List<SyncToolSpecification> specifications = new ArrayList<>();
      description
          .path("tools")
          .forEach(
              tool ->
                  specifications.add(
                      new SyncToolSpecification(
                          mapper.convertValue(tool, McpSchema.Tool.class), this::call)));
      McpServer.sync(new Transport())
          .serverInfo(
              "countersign",
              Objects.requireNonNullElse(
                  getClass().getPackage().getImplementationVersion(), "0.1.0"))
          .instructions(description.path("instructions").asText())
          .capabilities(
              McpSchema.ServerCapabilities.builder().tools(false).resources(false, false).build())
          .jsonMapper(json)
          .immediateExecution(true)
          .validateToolInputs(false)
          .tools(specifications)
          .resourceTemplates(
              new SyncResourceTemplateSpecification(
                  McpSchema.ResourceTemplate.builder(CATALOG_URI + "{schema}", "catalog")
                      .description("The tables and views of one schema that this agent may use.")
                      .mimeType(JSON)
                      .build(),
                  this::read))
          .build();
    }
    return Objects.requireNonNull(handler);
  }

  /** A refusal is a result that the model can read and act on, never a protocol error. */
  private McpSchema.CallToolResult call(
      McpTransportContext context, McpSchema.CallToolRequest request) {
    JsonNode result;
    try {
      JsonNode arguments = (JsonNode) context.get(ARGUMENTS);
      result =
          tools.call(
              request.name(),
              (RequestContext) context.get(ASKER),
              arguments.isObject() ? (ObjectNode) arguments : Json.MAPPER.createObjectNode());
    } catch (SQLException | RuntimeException e) {
      result = Json.MAPPER.valueToTree(Answer.Refused.of(Problems.of(e)));
    }
    return McpSchema.CallToolResult.builder()
        .addTextContent(Json.write(result))
        .structuredContent(result)
        .isError(
            !result.path("ok").asBoolean(true)
                || (result.path("problem").isObject() && !request.name().equals("proposal_status")))
        .build();
  }

  private McpSchema.ReadResourceResult read(
      McpTransportContext context, McpSchema.ReadResourceRequest request) {
    String schema =
        URLDecoder.decode(
            request.uri().substring(CATALOG_URI.length()).replace("+", "%2B"),
            StandardCharsets.UTF_8);
    Optional<String> catalog;
    try {
      catalog = tools.schema((RequestContext) context.get(ASKER), schema);
    } catch (SQLException | RuntimeException e) {
      Problem problem = Problems.of(e);
      throw McpError.builder(McpSchema.ErrorCodes.INTERNAL_ERROR)
          .message(problem.message() + " " + problem.hint())
          .build();
    }
    String text = catalog.orElseThrow(() -> McpError.RESOURCE_NOT_FOUND.apply(request.uri()));
    return McpSchema.ReadResourceResult.builder(
            List.of(
                McpSchema.TextResourceContents.builder(request.uri(), text).mimeType(JSON).build()))
        .build();
  }

  private final class Transport implements McpStatelessServerTransport {
    @Override
    public void setMcpHandler(McpStatelessServerHandler built) {
      handler = built;
    }

    @Override
    public Mono<Void> closeGracefully() {
      return Mono.empty();
    }

    @Override
    public List<String> protocolVersions() {
      return VERSIONS;
    }
  }
}
