package dev.countersign.system.review;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Keeps cookies and sends forms, but follows a redirect only when asked. */
public final class Visitor {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Map<String, String> cookies = new LinkedHashMap<>();
  private final URI site;

  Visitor(Rig rig) {
    site = URI.create(rig.url());
  }

  public static Visitor signedIn(Rig rig, Client reviewer) throws Exception {
    Visitor visitor = new Visitor(rig);
    assertThat(visitor.post("/sign-in", Map.of("token", reviewer.token())).statusCode())
        .isEqualTo(303);
    return visitor;
  }

  HttpResponse<String> get(String address) throws Exception {
    return send(HttpRequest.newBuilder(site.resolve(address)));
  }

  /** The text of a page that must be there. */
  public String read(String address) throws Exception {
    HttpResponse<String> response = get(address);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  HttpResponse<String> follow(String address) throws Exception {
    HttpResponse<String> response = get(address);
    Optional<String> next = response.headers().firstValue("Location");
    return next.isEmpty() ? response : follow(response.uri().resolve(next.get()).toString());
  }

  HttpResponse<String> post(String address, Map<String, String> fields, String... headers)
      throws Exception {
    String body =
        fields.entrySet().stream()
            .map(
                field ->
                    field.getKey()
                        + "="
                        + URLEncoder.encode(field.getValue(), StandardCharsets.UTF_8))
            .collect(Collectors.joining("&"));
    HttpRequest.Builder request =
        HttpRequest.newBuilder(site.resolve(address))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(body));
    return send(headers.length == 0 ? request : request.headers(headers));
  }

  String csrf() throws Exception {
    return Pattern.compile("name=\"csrf\" value=\"(\\w+)\"")
        .matcher(read("/"))
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    if (!cookies.isEmpty()) {
      request.header(
          "Cookie",
          cookies.entrySet().stream().map(Object::toString).collect(Collectors.joining("; ")));
    }
    HttpResponse<String> response =
        HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    for (String cookie : response.headers().allValues("Set-Cookie")) {
      String[] parts = cookie.split(";", 2)[0].split("=", 2);
      cookies.compute(parts[0], (name, old) -> parts[1].isEmpty() ? null : parts[1]);
    }
    return response;
  }
}
