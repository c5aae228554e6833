package dev.countersign.cli.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Countersign's HTTP API, on the JDK's oldest client because it starts fastest. An answer that is
 * not a success becomes a {@link Failure} with the right exit status.
 */
public final class Api {
  private static final int CONNECT_MILLIS = 5000;
  private static final int LAST_PORT = 0xFFFF;
  private static final int PAGE = 500;
  private static final Duration USUAL_PATIENCE = Duration.ofSeconds(20);

  static {
    // The JDK would otherwise send a POST again, unasked, when a connection breaks.
    System.setProperty("sun.net.http.retryPost", "false");
  }

  /** The cause of a failure that the server itself answered. */
  static final class Answered extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    private Answered(int status) {
      super("HTTP status " + status);
      this.status = status;
    }

    boolean isForbiddenOrMissing() {
      return status == HttpURLConnection.HTTP_FORBIDDEN
          || status == HttpURLConnection.HTTP_NOT_FOUND;
    }
  }

  private final String base;
  private final String token;
  private final Duration patience;
  private final Consumer<JsonNode> onProblem;

  private Api(String base, String token, Duration patience, Consumer<JsonNode> onProblem) {
    this.base = base;
    this.token = token;
    this.patience = patience;
    this.onProblem = onProblem;
  }

  /** {@code onProblem} sees each problem that the server answers, before it is thrown. */
  public static Api at(String url, String token, Consumer<JsonNode> onProblem) {
    String base = url.strip().replaceFirst("/+$", "");
    if (!isServerUrl(base)) {
      throw Failure.usage(
          "The server's URL must look like http://127.0.0.1:8420. Correct --url or COUNTERSIGN_URL.");
    }
    if (!token.strip().matches("[!-~]+")) {
      throw Failure.usage(
          "COUNTERSIGN_TOKEN has a space or an unusual character in it. Set it to the token alone.");
    }
    return new Api(base, token.strip(), USUAL_PATIENCE, onProblem);
  }

  private static boolean isServerUrl(String text) {
    try {
      URI url = new URI(text);
      return ("http".equals(url.getScheme()) || "https".equals(url.getScheme()))
          && url.getHost() != null
          && url.getPort() <= LAST_PORT
          && url.getUserInfo() == null
          && url.getQuery() == null
          && url.getFragment() == null;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  String base() {
    return base;
  }

  String authorization() {
    return "Bearer " + token;
  }

  /** For a call that the server may hold for this long. */
  public Api waiting(Duration time) {
    return new Api(base, token, USUAL_PATIENCE.plus(time), onProblem);
  }

  /** For a call whose refusal the caller expects, and does not want printed. */
  Api quietly() {
    return new Api(base, token, patience, problem -> {});
  }

  /** One segment of a path, or one value of a query. */
  public static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }

  public JsonNode get(String path) {
    return call(path, null);
  }

  public JsonNode post(String path, JsonNode body) {
    byte[] bytes = Json.write(body).getBytes(StandardCharsets.UTF_8);
    if (bytes.length > Limits.REQUEST_BYTES) {
      throw Failure.usage(
          "The request is larger than the limit of 4 MiB. Split it into smaller ones.");
    }
    return call(path, bytes);
  }

  /** The items of a paged route, up to {@code most}. */
  public List<JsonNode> items(String path, int most) {
    List<JsonNode> items = new ArrayList<>();
    String cursor = "";
    while (items.size() < most) {
      JsonNode page =
          get(
              path
                  + (path.contains("?") ? "&" : "?")
                  + "limit="
                  + Math.min(PAGE, most - items.size())
                  + cursor);
      page.path("items").forEach(items::add);
      if (!page.hasNonNull("next_cursor") || page.path("items").isEmpty()) {
        break;
      }
      cursor = "&cursor=" + encode(page.path("next_cursor").asText());
    }
    return items;
  }

  private JsonNode call(String path, byte @Nullable [] body) {
    try {
      HttpURLConnection http = (HttpURLConnection) URI.create(base + path).toURL().openConnection();
      http.setConnectTimeout(CONNECT_MILLIS);
      http.setReadTimeout((int) patience.toMillis());
      // A redirect would carry the token to another address.
      http.setInstanceFollowRedirects(false);
      http.setRequestProperty("Authorization", authorization());
      http.setRequestProperty("Accept", "application/json, application/problem+json");
      if (body != null) {
        http.setDoOutput(true);
        http.setRequestProperty("Content-Type", "application/json");
        try (OutputStream out = http.getOutputStream()) {
          out.write(body);
        }
      }
      int status = http.getResponseCode();
      JsonNode answer =
          read(
              status >= HttpURLConnection.HTTP_BAD_REQUEST
                  ? http.getErrorStream()
                  : http.getInputStream());
      if (status / 100 == 2 && answer.isObject()) {
        return answer;
      }
      throw refusal(status, answer);
    } catch (SocketTimeoutException e) {
      throw Failure.unreachable(
          "Countersign at "
              + base
              + " did not answer in time. Check the URL, and "
              + base
              + "/health.",
          e);
    } catch (IOException e) {
      throw Failure.unreachable(
          "Cannot reach Countersign at "
              + base
              + ": "
              + (e instanceof UnknownHostException ? "there is no such host" : e.getMessage())
              + ". Start it with `countersign serve`, or correct --url or COUNTERSIGN_URL.",
          e);
    }
  }

  private static JsonNode read(@Nullable InputStream stream) throws IOException {
    try (InputStream in = stream) {
      return in == null ? MissingNode.getInstance() : Json.MAPPER.readTree(in);
    } catch (JsonProcessingException notJson) {
      return MissingNode.getInstance();
    }
  }

  private Failure refusal(int status, JsonNode problem) {
    boolean down = status >= HttpURLConnection.HTTP_BAD_GATEWAY;
    if (!problem.hasNonNull("reason")) {
      return new Failure(
          down ? Failure.Kind.UNREACHABLE : Failure.Kind.USAGE,
          base
              + " answered with HTTP status "
              + status
              + ", and not as Countersign does. Check --url or COUNTERSIGN_URL, and that the server is up.",
          null);
    }
    onProblem.accept(problem);
    String text = String.join("\n", ProblemText.lines(problem));
    if (down) {
      return Failure.unreachable(text, null);
    }
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      return Failure.refused(text + "\nThis command takes its token from COUNTERSIGN_TOKEN.");
    }
    return status == HttpURLConnection.HTTP_BAD_REQUEST
            || status == HttpURLConnection.HTTP_ENTITY_TOO_LARGE
        ? Failure.usage(text)
        : new Failure(Failure.Kind.REFUSED, text, new Answered(status));
  }
}
