package dev.countersign.reviewer.page;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;

/** The banner at the top of every page, which an open page asks for again and again. */
@Path("/banner")
public final class BannerResource {
  private final Site site;

  public BannerResource(Site site) {
    this.site = site;
  }

  @GET
  public Response banner(@Context ContainerRequestContext request) {
    return site.open(
        request,
        any ->
            site.page("parts/freeze", site.visit(request).map(Visit::frame).orElse(site.frame()))
                .build());
  }
}
