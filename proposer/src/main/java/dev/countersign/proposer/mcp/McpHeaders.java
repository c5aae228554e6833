package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The headers {@code MCP-Protocol-Version}, {@code Mcp-Method} and {@code Mcp-Name}, which repeat
 * parts of the message for proxies. With the message, they say which revision of MCP a host speaks.
 */
record McpHeaders(@Nullable String version, @Nullable String method, @Nullable String name) {
  /** It has no handshake: each request names it in its {@code _meta}. */
  static final String CURRENT = "2026-07-28";

  /** Newest first. A host agrees on one of the earlier revisions with {@code initialize}. */
  static final List<String> REVISIONS =
      List.of(CURRENT, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");

  static final String META_PREFIX = "io.modelcontextprotocol/";

  private static final String FIRST_WITHOUT_BATCHES = "2025-06-18";
  private static final int LONGEST_QUOTED = 40;

  boolean allowBatches() {
    return version == null || version.compareTo(FIRST_WITHOUT_BATCHES) < 0;
  }

  /** Checks the headers against a request, and says whether it is of the current revision. */
  boolean check(JsonNode request) {
    JsonNode params = request.path("params");
    String stated = params.path("_meta").path(META_PREFIX + "protocolVersion").textValue();
    if (version != null && stated != null && !version.equals(stated)) {
      throw mismatch("MCP-Protocol-Version");
    }
    String revision = version != null ? version : stated;
    if (revision != null && !REVISIONS.contains(revision)) {
      ObjectNode data =
          Json.MAPPER
              .createObjectNode()
              .put("requested", AnswerLimit.clip(revision, LONGEST_QUOTED));
      REVISIONS.forEach(data.putArray("supported")::add);
      throw new McpError(
          400, McpError.Code.UNSUPPORTED_VERSION, "Unsupported protocol version.", data);
    }
    if (!CURRENT.equals(revision)) {
      return false;
    }
    if (stated == null
        || !params.path("_meta").path(META_PREFIX + "clientCapabilities").isObject()) {
      throw McpError.badRequest(
          McpError.Code.INVALID_PARAMS, "_meta must give protocolVersion and clientCapabilities.");
    }
    String called = request.path("method").asText();
    compare("Mcp-Method", method, called);
    if (called.equals("tools/call") || called.equals("resources/read")) {
      compare("Mcp-Name", name, params.path(called.equals("tools/call") ? "name" : "uri").asText());
    }
    return true;
  }

  /** What {@code countersign mcp} carries from standard input has none of the three headers. */
  private void compare(String header, @Nullable String sent, String inBody) {
    String encoded =
        "=?base64?"
            + Base64.getEncoder().encodeToString(inBody.getBytes(StandardCharsets.UTF_8))
            + "?=";
    if (sent == null ? version != null : !(sent.equals(inBody) || sent.equals(encoded))) {
      throw mismatch(header);
    }
  }

  private static McpError mismatch(String header) {
    return McpError.badRequest(
        McpError.Code.HEADER_MISMATCH, "The header " + header + " must repeat what the body says.");
  }
}
