package dev.countersign.reviewer.incident;

import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import dev.countersign.store.records.Control;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stopping and resuming agents over HTTP. */
@Path("/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class FreezeResource {
  private record Body(@Nullable String agent) {}

  /** What is frozen after the request. */
  public record Answer(boolean frozen, List<String> frozenAgents) {}

  private final FreezeSwitch freezes;

  public FreezeResource(FreezeSwitch freezes) {
    this.freezes = freezes;
  }

  @POST
  @Path("freeze")
  public Answer freeze(@Auth Reviewer reviewer, InputStream body) throws SQLException {
    return set(reviewer, body, true);
  }

  @POST
  @Path("unfreeze")
  public Answer unfreeze(@Auth Reviewer reviewer, InputStream body) throws SQLException {
    return set(reviewer, body, false);
  }

  private Answer set(Reviewer reviewer, InputStream body, boolean frozen) throws SQLException {
    Control control = freezes.set(reviewer, Bodies.read(body, Body.class).agent(), frozen);
    return new Answer(control.frozen(), control.frozenAgents());
  }
}
