package dev.countersign.platform.http;

import dev.countersign.model.Coded;
import dev.countersign.model.Failure;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.platform.Health;
import dev.countersign.platform.Metrics;
import dev.countersign.store.Database;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.sql.SQLException;
import java.util.concurrent.CompletionException;

/**
 * Turns whatever ended a request into {@code application/problem+json}, and never a stack trace.
 */
public final class Problems implements ExceptionMapper<Throwable> {
  public static final String MEDIA_TYPE = "application/problem+json";

  private static final String UNTRANSLATABLE = "22P05";

  private final Metrics metrics;
  private final Health health;

  Problems(Metrics metrics, Health health) {
    this.health = health;
    this.metrics = metrics;
  }

  /**
   * What to tell the caller. A fault of Countersign's own is logged, and described only in general.
   */
  public static Problem of(Throwable failure, Health health) {
    if (failure instanceof CompletionException && failure.getCause() != null) {
      return of(failure.getCause(), health);
    }
    if (failure instanceof Refusal refusal) {
      return refusal.problem();
    }
    if (failure instanceof WebApplicationException web && web.getResponse().getStatus() < 500) {
      return ofStatus(web.getResponse().getStatus());
    }
    if (failure instanceof SQLException sql && UNTRANSLATABLE.equals(sql.getSQLState())) {
      return Problem.of(
          Reason.INVALID_REQUEST,
          "The request has a character that the database's encoding cannot store.",
          "Leave out the characters beyond that encoding, and send it again.");
    }
    health.failed("A request", failure);
    if (failure instanceof Failure
        || (failure instanceof SQLException sql && Database.isOutage(sql))) {
      return Problem.of(
          Reason.UNAVAILABLE,
          "Countersign's database failed during this request, which may or may not have been recorded.",
          "Send it again in a few seconds. With the same idempotency_key, a proposal is never made twice.");
    }
    return Problem.of(
        Reason.INTERNAL_ERROR,
        "Countersign failed while handling this request.",
        "The operator will find the cause in its log.");
  }

  /** For a request that never reached a route. */
  static Problem ofStatus(int status) {
    return switch (status) {
      case 404 ->
          Problem.of(
              Reason.NOT_FOUND,
              "There is no such route here.",
              "GET /openapi.json lists the routes. The proposer serves the agents' and the reviewer the people's.");
      case 413, 414, 431 ->
          Problem.of(Reason.TOO_LARGE, "The request is too large.", "Send a smaller one.");
      case 503 ->
          Problem.of(
              Reason.UNAVAILABLE,
              "Countersign is stopping or overloaded.",
              "Send the request again in a few seconds.");
      default ->
          Problem.of(
              status >= 500 ? Reason.INTERNAL_ERROR : Reason.INVALID_REQUEST,
              "The request cannot be served (HTTP " + status + ").",
              "GET /openapi.json gives each route's method and body.");
    };
  }

  public static int status(Problem problem) {
    return Coded.find(Reason.class, problem.reason()).orElse(Reason.UNPARSEABLE_SQL).httpStatus();
  }

  @Override
  public Response toResponse(Throwable failure) {
    Problem problem = of(failure, health);
    metrics.refused(problem);
    int status =
        failure instanceof WebApplicationException web
            ? web.getResponse().getStatus()
            : status(problem);
    Response.ResponseBuilder response = Response.status(status).type(MEDIA_TYPE).entity(problem);
    if (status == 429 || status == 503) {
      response.header("Retry-After", 1);
    } else if (status == 401) {
      response.header("WWW-Authenticate", "Bearer");
    }
    return response.build();
  }
}
