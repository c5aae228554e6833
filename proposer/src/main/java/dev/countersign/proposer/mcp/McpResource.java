package dev.countersign.proposer.mcp;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Problems;
import dev.countersign.platform.settings.Settings;
import dev.countersign.proposer.statement.ClientDeadline;
import dev.countersign.proposer.statement.RequestContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * MCP's Streamable HTTP, without sessions: each POST stands alone and is authenticated as any route
 * is, so any proposer can serve it. Answers are plain JSON, and GET is 405, as the protocol allows.
 */
@Path("/mcp")
public final class McpResource {
  /** Hosts give up on a call at about 30 seconds. */
  private static final Duration LONGEST_CALL = Duration.ofSeconds(25);

  private static final Pattern LOOPBACK =
      Pattern.compile("https?://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?");

  private final McpServer server;
  private final List<String> ownUrls;

  public McpResource(Settings settings, Tools tools) {
    server = new McpServer(tools);
    ownUrls = List.of(settings.http().linkBase(), settings.mcp().base(settings.http()).orElse(""));
  }

  @POST
  public Response post(@Auth Agent agent, @Context HttpServletRequest request, InputStream body) {
    checkOrigin(request.getHeader("Origin"));
    McpServer.Reply reply;
    try {
      reply =
          server.answer(
              new RequestContext(
                  agent, "countersign-mcp", ClientDeadline.of(request).atMost(LONGEST_CALL)),
              new McpHeaders(
                  request.getHeader("MCP-Protocol-Version"),
                  request.getHeader("Mcp-Method"),
                  request.getHeader("Mcp-Name")),
              Bodies.tree(body));
    } catch (Refusal unreadable) {
      Problem problem = unreadable.problem();
      if (Problems.status(problem) == Response.Status.TOO_MANY_REQUESTS.getStatusCode()) {
        // Nothing is wrong with the message. The host should send it again, as on any route.
        throw unreadable;
      }
      reply =
          new McpError(Problems.status(problem), McpError.Code.PARSE_ERROR, problem.message(), null)
              .reply(null);
    }
    return Response.status(reply.status())
        .type(reply.body() == null ? null : MediaType.APPLICATION_JSON_TYPE)
        .entity(reply.body())
        .build();
  }

  private void checkOrigin(@Nullable String origin) {
    if (origin != null
        && !LOOPBACK.matcher(origin).matches()
        && ownUrls.stream().noneMatch(url -> (url + "/").startsWith(origin + "/"))) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "A page on another site may not use MCP here.",
          "Call it from a program, or from http.public_url.");
    }
  }
}
