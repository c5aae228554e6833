package dev.countersign.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.model.Json;
import dev.countersign.model.Limits;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Carries MCP between a host's pipes and the server's /mcp, one line for each message. Calls run
 * side by side, and the server keeps no session, so it may restart without the host noticing.
 */
final class McpBridge {
  private static final int PARSE_ERROR = -32700;
  private static final int INVALID_REQUEST = -32600;
  private static final int INTERNAL_ERROR = -32603;
  private static final int ACCEPTED = 202;
  private static final Duration LONGEST_CALL = Duration.ofSeconds(40);

  private record Call(CompletableFuture<?> exchange, CompletableFuture<?> answered) {}

  private final Api api;
  private final Terminal terminal;
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(5))
          .build();
  private final Map<JsonNode, Call> calls = new ConcurrentHashMap<>();

  McpBridge(Api api, Terminal terminal) {
    this.api = api;
    this.terminal = terminal;
  }

  /** Returns once the input has ended and every call has its answer. */
  void run() throws IOException {
    // Latin-1 keeps each byte as it is, so a message that is not UTF-8 is refused and not altered.
    BufferedReader lines =
        new BufferedReader(new InputStreamReader(terminal.in(), StandardCharsets.ISO_8859_1));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      if (!line.isBlank()) {
        receive(line.getBytes(StandardCharsets.ISO_8859_1));
      }
    }
    calls.values().forEach(call -> call.answered().exceptionally(cancelled -> null).join());
  }

  private void receive(byte[] line) {
    JsonNode message = parse(line);
    JsonNode id = message.path("id");
    if (message.isArray()) {
      forward(message, NullNode.getInstance(), line);
    } else if (!message.isObject()) {
      send(
          error(
              NullNode.getInstance(),
              message.isMissingNode() ? PARSE_ERROR : INVALID_REQUEST,
              "Each line must be one JSON-RPC message, in UTF-8."));
    } else if (message.path("method").asText().equals("notifications/cancelled")) {
      Call call = calls.remove(message.path("params").path("requestId"));
      if (call != null) {
        // Closing the connection is what cancels the query.
        call.answered().cancel(true);
        call.exchange().cancel(true);
      }
    } else if (message.has("method") && !id.isMissingNode()) {
      forward(id, id, line);
    }
  }

  /** {@code key} tells the calls in progress apart. A batch has no id, and is its own key. */
  private void forward(JsonNode key, JsonNode id, byte[] line) {
    if (line.length > Limits.REQUEST_BYTES) {
      send(
          error(
              id,
              INVALID_REQUEST,
              "The message is larger than 4 MiB. Split the work into smaller calls."));
      return;
    }
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(api.base() + "/mcp"))
            .header("Authorization", api.authorization())
            .header("Content-Type", "application/json")
            .header("Accept", "application/json, text/event-stream")
            .timeout(LONGEST_CALL)
            .POST(HttpRequest.BodyPublishers.ofByteArray(line))
            .build();
    var exchange = http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
    calls.values().removeIf(call -> call.answered().isDone());
    calls.put(
        key,
        new Call(
            exchange,
            exchange.handle(
                (response, failure) ->
                    failure == null && response.statusCode() == ACCEPTED
                        ? id
                        : send(failure == null ? reply(id, response) : unreachable(id)))));
  }

  private JsonNode reply(JsonNode id, HttpResponse<byte[]> response) {
    JsonNode body = parse(response.body());
    if (body.isArray()) {
      return body;
    }
    if (body instanceof ObjectNode reply && reply.has("jsonrpc")) {
      return reply.set("id", id);
    }
    return failure(
        id,
        body.has("reason")
            ? String.join(" ", ProblemText.lines(body))
            : api.base()
                + " answered with HTTP status "
                + response.statusCode()
                + ", and not as Countersign does. Check COUNTERSIGN_URL.");
  }

  private JsonNode unreachable(JsonNode id) {
    return failure(
        id,
        "Cannot reach Countersign at "
            + api.base()
            + ". Start it with `countersign serve`, or correct --url or COUNTERSIGN_URL.");
  }

  /** Hosts often hide a failed start, but keep a server's standard error in their logs. */
  private JsonNode failure(JsonNode id, String message) {
    terminal.note("countersign: " + message);
    return error(id, INTERNAL_ERROR, message);
  }

  private static JsonNode error(JsonNode id, int code, String message) {
    ObjectNode reply = Json.MAPPER.createObjectNode().put("jsonrpc", "2.0").set("id", id);
    reply.putObject("error").put("code", code).put("message", message);
    return reply;
  }

  private synchronized JsonNode send(JsonNode message) {
    terminal.json(message);
    terminal.out().flush();
    return message;
  }

  private static JsonNode parse(byte[] json) {
    try {
      return Json.MAPPER.readTree(json);
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }
}
