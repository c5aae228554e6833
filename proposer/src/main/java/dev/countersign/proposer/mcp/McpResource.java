package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Limits;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Problems;
import dev.countersign.platform.settings.HttpSettings;
import dev.countersign.proposer.statement.ClientDeadline;
import dev.countersign.proposer.statement.RequestContext;
import io.modelcontextprotocol.spec.McpSchema;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.regex.Pattern;

/**
 * MCP's Streamable HTTP, without sessions: each POST stands alone and is authenticated as any route
 * is, so any proposer can serve it. Answers are plain JSON, and GET is 405, as the protocol allows.
 */
@Path("/mcp")
public final class McpResource {
  private static final Duration LONGEST_CALL = Duration.ofSeconds(Tools.LONGEST_WAIT_SECONDS);
  private static final Pattern LOOPBACK =
      Pattern.compile("https?://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?");

  private final ToolServer server;
  private final String publicUrl;

  public McpResource(HttpSettings http, Tools tools) {
    server = new ToolServer(tools);
    publicUrl = http.linkBase() + "/";
  }

  @POST
  public Response post(@Auth Agent agent, @Context HttpServletRequest request, InputStream body)
      throws IOException {
    checkHeaders(request);
    byte[] bytes = body.readNBytes(Limits.REQUEST_BYTES + 1);
    JsonNode message;
    try {
      message = Bodies.tree(bytes);
    } catch (Refusal refusal) {
      return json(
          Problems.status(refusal.problem()),
          ToolServer.error(McpSchema.ErrorCodes.PARSE_ERROR, refusal.getMessage()));
    }
    RequestContext requestContext =
        new RequestContext(
            agent, "countersign-mcp", ClientDeadline.of(request).atMost(LONGEST_CALL));
    return server
        .handle(requestContext, message)
        .map(reply -> json(reply.path("id").isNull() ? 400 : 200, reply))
        .orElseGet(() -> Response.accepted().build());
  }

  private void checkHeaders(HttpServletRequest request) {
    String origin = request.getHeader("Origin");
    if (origin != null
        && !LOOPBACK.matcher(origin).matches()
        && !publicUrl.startsWith(origin + "/")) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "A page on another site may not use MCP here.",
          "Call it from a program, or from http.public_url.");
    }
    String version = request.getHeader("MCP-Protocol-Version");
    if (version != null && !ToolServer.VERSIONS.contains(version)) {
      throw Bodies.invalid(
          "That MCP-Protocol-Version is not supported.", "Use one of " + ToolServer.VERSIONS + ".");
    }
  }

  private static Response json(int status, JsonNode message) {
    return Response.status(status).type(MediaType.APPLICATION_JSON_TYPE).entity(message).build();
  }
}
