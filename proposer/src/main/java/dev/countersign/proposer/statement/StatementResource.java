package dev.countersign.proposer.statement;

import dev.countersign.model.identity.Agent;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Query;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.sql.SQLException;

/** Checks, explains and reads over HTTP. */
@Path("/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class StatementResource {
  private final Statements statements;

  public StatementResource(Statements statements) {
    this.statements = statements;
  }

  @POST
  @Path("check")
  public Answer check(
      @Auth Agent agent,
      @Context HttpServletRequest request,
      @Context UriInfo uri,
      InputStream body)
      throws SQLException {
    Statements.Kind kind =
        Boolean.FALSE.equals(new Query(uri).flag("plan"))
            ? Statements.Kind.POLICY_CHECK
            : Statements.Kind.CHECK;
    return statements.check(
        requestContext(agent, request), kind, Bodies.read(body, StatementRequest.class));
  }

  @POST
  @Path("explain")
  public Answer explain(@Auth Agent agent, @Context HttpServletRequest request, InputStream body)
      throws SQLException {
    return statements.check(
        requestContext(agent, request),
        Statements.Kind.EXPLAIN,
        Bodies.read(body, StatementRequest.class));
  }

  @POST
  @Path("query")
  public Answer query(@Auth Agent agent, @Context HttpServletRequest request, InputStream body)
      throws SQLException {
    return statements.query(requestContext(agent, request), Bodies.read(body, QueryRequest.class));
  }

  private static RequestContext requestContext(Agent agent, HttpServletRequest request) {
    return new RequestContext(agent, "countersign-http", ClientDeadline.of(request));
  }
}
