package dev.countersign.proposer.catalog;

import dev.countersign.model.identity.Agent;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Query;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.stream.Stream;

/** The catalog's routes. */
@Path("/v1/catalog")
@Produces(MediaType.APPLICATION_JSON)
public final class CatalogResource {
  private final CatalogPages pages;

  public CatalogResource(CatalogPages pages) {
    this.pages = pages;
  }

  @GET
  public byte[] all(@Auth Agent agent, @Context UriInfo uri) throws SQLException {
    return pages.json(agent, request(uri)).getBytes(StandardCharsets.UTF_8);
  }

  @GET
  @Path("{name}")
  public CatalogAnswer named(
      @Auth Agent agent, @PathParam("name") String name, @Context UriInfo uri) throws SQLException {
    return pages.relation(agent, null, name, request(uri));
  }

  @GET
  @Path("{schema}/{relation}")
  public CatalogAnswer one(
      @Auth Agent agent,
      @PathParam("schema") String schema,
      @PathParam("relation") String relation,
      @Context UriInfo uri)
      throws SQLException {
    return pages.relation(agent, schema, relation, request(uri));
  }

  private static CatalogRequest request(UriInfo uri) {
    Query query = new Query(uri);
    return new CatalogRequest(
        query.parsed(
            "schemas",
            text -> Stream.of(text.split(",")).map(String::strip).toList(),
            "names with commas between"),
        query.flag("include_comments"),
        query.flag("include_indexes"),
        query.flag("include_foreign_keys"),
        query.flag("include_stats"));
  }
}
