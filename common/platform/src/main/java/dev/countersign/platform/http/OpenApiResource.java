package dev.countersign.platform.http;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.jspecify.annotations.Nullable;

/** The description of every service's routes, which any process serves without a token. */
@Path("/openapi.json")
public final class OpenApiResource {
  private @Nullable JsonNode description;

  @GET
  @Produces(MediaType.APPLICATION_JSON)
  public synchronized JsonNode describe() {
    if (description == null) {
      description = BundledYaml.read(OpenApiResource.class, "openapi.yaml");
    }
    return description;
  }
}
