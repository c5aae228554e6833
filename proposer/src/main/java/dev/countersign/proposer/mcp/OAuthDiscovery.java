package dev.countersign.proposer.mcp;

import dev.countersign.platform.settings.AuthSettings;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells an MCP host where to sign in: at the issuer of {@code auth.jwt}, as RFC 9728 describes. */
@Path(OAuthDiscovery.PATH)
public final class OAuthDiscovery {
  static final String PATH = "/.well-known/oauth-protected-resource/mcp";

  /** OAuth's protected resource metadata. */
  public record Metadata(
      String resource,
      String resourceName,
      List<String> authorizationServers,
      Collection<String> scopesSupported,
      List<String> bearerMethodsSupported) {}

  private final AuthSettings.Jwt jwt;
  private final @Nullable String publicBase;

  /** Without {@code publicBase}, the address is the one that each request came to. */
  public OAuthDiscovery(AuthSettings.Jwt jwt, @Nullable String publicBase) {
    this.jwt = jwt;
    this.publicBase = publicBase;
  }

  @GET
  @Produces(MediaType.APPLICATION_JSON)
  public Metadata metadata(@Context UriInfo uri) {
    return new Metadata(
        base(uri) + "/mcp",
        "Countersign",
        List.of(jwt.issuer()),
        Objects.requireNonNullElse(jwt.scopes(), List.of("read", "propose")),
        List.of("header"));
  }

  /** Names the metadata in each 401 of /mcp, which is where a host starts. */
  public ContainerResponseFilter challenge() {
    return new ContainerResponseFilter() {
      @Override
      public void filter(ContainerRequestContext request, ContainerResponseContext response) {
        UriInfo uri = request.getUriInfo();
        if (response.getStatus() == 401 && uri.getPath().matches("mcp/?")) {
          boolean hadToken = request.getHeaderString(HttpHeaders.AUTHORIZATION) != null;
          response
              .getHeaders()
              .putSingle(
                  HttpHeaders.WWW_AUTHENTICATE,
                  "Bearer resource_metadata=\"%s\"%s"
                      .formatted(base(uri) + PATH, hadToken ? ", error=\"invalid_token\"" : ""));
        }
      }
    };
  }

  private String base(UriInfo uri) {
    return publicBase != null ? publicBase : uri.getBaseUri().toASCIIString().replaceAll("/$", "");
  }
}
