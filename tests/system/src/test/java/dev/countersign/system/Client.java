package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.store.records.Credentials;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Calls the HTTP API with one set of headers, as any outside program would. */
public record Client(String url, Map<String, String> headers, Credentials.Issued credential) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** An HTTP answer. */
  public record Answer(int status, String text, HttpHeaders headers) {
    public JsonNode json() {
      return Json.read(text, JsonNode.class);
    }

    /** The body of a success. */
    public JsonNode ok() {
      assertThat(status).as(text).isBetween(200, 299);
      return json();
    }

    /** Such as {@code 404 not_found}. */
    public String refusal() {
      return status + " " + json().path("reason").asText();
    }
  }

  public static Client of(String url, Credentials.Issued credential) {
    return new Client(
        url, Map.of("Authorization", "Bearer " + credential.token().reveal()), credential);
  }

  public String token() {
    return credential.token().reveal();
  }

  /** The same caller, at another process's address. */
  public Client at(String otherUrl) {
    return new Client(otherUrl, headers, credential);
  }

  public Answer get(String path) {
    return send(HttpRequest.newBuilder(URI.create(url + path)));
  }

  /** A string is sent as it is, and anything else as JSON. */
  public Answer post(String path, Object body) {
    return send(
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Content-Type", "application/json")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    body instanceof String text ? text : Json.write(body))));
  }

  private Answer send(HttpRequest.Builder request) {
    headers.forEach(request::header);
    try {
      HttpResponse<String> response =
          HTTP.send(
              request.timeout(Duration.ofSeconds(90)).build(),
              HttpResponse.BodyHandlers.ofString());
      return new Answer(response.statusCode(), response.body(), response.headers());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /**
   * Proposes statements, each SQL text or a map of a statement's fields, and waits for review or
   * the end.
   */
  public JsonNode propose(Object... statements) {
    List<Object> listed =
        Arrays.stream(statements)
            .map(each -> each instanceof String sql ? Map.of("sql", sql) : each)
            .toList();
    return post("/v1/proposals?wait=60", Map.of("statements", listed)).ok();
  }

  public static String path(JsonNode proposal) {
    return "/v1/proposals/" + proposal.get("id").asText();
  }

  /**
   * Reads the proposal again; {@code query} may be empty or such as {@code ?wait=60&until=final}.
   */
  public JsonNode reread(JsonNode proposal, String query) {
    return get(path(proposal) + query).ok();
  }

  /** Approves the proposal's digest and waits for what follows. */
  public JsonNode approve(JsonNode proposal) {
    return approve(proposal, "exact");
  }

  public JsonNode approve(JsonNode proposal, String binding) {
    assertThat(proposal.get("state").asText()).as(proposal.toString()).isEqualTo("awaiting_review");
    return post(
            path(proposal) + "/approve?wait=60",
            Map.of("digest", proposal.at("/effect/digest").asText(), "binding", binding))
        .ok();
  }

  /** Every page of the proposal's changes. */
  public List<JsonNode> changes(JsonNode proposal) {
    List<JsonNode> changes = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page = get(path(proposal) + "/changes?limit=500&cursor=" + cursor).ok();
      page.get("items").forEach(changes::add);
      cursor = page.get("next_cursor").textValue();
    }
    return changes;
  }

  /** Such as {@code committed}, or {@code rejected no_effect}. */
  public static String standing(JsonNode proposal) {
    return (proposal.get("state").asText() + " " + proposal.at("/problem/reason").asText()).strip();
  }
}
