package dev.countersign.platform.http;

import dev.countersign.platform.Health;
import dev.countersign.platform.Metrics;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code /health} and {@code /metrics}, which every process serves without a token. */
@Path("/")
public final class StatusResource {
  /**
   * {@code ok} or {@code down}, for the process and for each of its parts, and the causes of recent
   * unexpected failures.
   */
  public record Report(String status, Map<String, String> checks, List<String> failures) {}

  private final Health health;
  private final Metrics metrics;

  StatusResource(Health health, Metrics metrics) {
    this.health = health;
    this.metrics = metrics;
  }

  @GET
  @Path("health")
  @Produces(MediaType.APPLICATION_JSON)
  public Response health() {
    Map<String, String> checks = new TreeMap<>();
    health.parts().forEach((part, up) -> checks.put(part, up ? "ok" : "down"));
    boolean well = !checks.containsValue("down");
    return Response.status(well ? Response.Status.OK : Response.Status.SERVICE_UNAVAILABLE)
        .entity(new Report(well ? "ok" : "down", checks, health.recentFailures()))
        .build();
  }

  @GET
  @Path("metrics")
  public Response metrics() {
    StreamingOutput text =
        out -> PrometheusTextFormatWriter.create().write(out, metrics.registry().scrape());
    return Response.ok(text, PrometheusTextFormatWriter.CONTENT_TYPE).build();
  }
}
