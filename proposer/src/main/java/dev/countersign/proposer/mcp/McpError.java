package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import org.jspecify.annotations.Nullable;

/** A JSON-RPC error: the message itself is wrong. A tool's refusal is a result, and not this. */
final class McpError extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_MESSAGE = 1000;

  /** The codes of JSON-RPC and of MCP. */
  enum Code {
    PARSE_ERROR(-32700),
    INVALID_REQUEST(-32600),
    METHOD_NOT_FOUND(-32601),
    INVALID_PARAMS(-32602),
    INTERNAL_ERROR(-32603),
    RESOURCE_NOT_FOUND(-32002),
    HEADER_MISMATCH(-32020),
    UNSUPPORTED_VERSION(-32022);

    private final int number;

    Code(int number) {
      this.number = number;
    }
  }

  private final Code code;
  private final int status;
  private final transient @Nullable JsonNode data;

  /** An error that is sent with HTTP status 200. */
  McpError(Code code, String message) {
    this(200, code, message, null);
  }

  McpError(int status, Code code, String message, @Nullable JsonNode data) {
    super(AnswerLimit.clip(message, LONGEST_MESSAGE));
    this.status = status;
    this.code = code;
    this.data = data;
  }

  static McpError badRequest(Code code, String message) {
    return new McpError(400, code, message, null);
  }

  McpServer.Reply reply(@Nullable JsonNode id) {
    ObjectNode reply = Json.MAPPER.createObjectNode().put("jsonrpc", "2.0").set("id", id);
    ObjectNode error =
        reply.putObject("error").put("code", code.number).put("message", getMessage());
    if (data != null) {
      error.set("data", data);
    }
    return new McpServer.Reply(status, reply);
  }
}
