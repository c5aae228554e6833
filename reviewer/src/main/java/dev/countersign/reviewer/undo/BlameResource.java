package dev.countersign.reviewer.undo;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.countersign.api.ProposalView;
import dev.countersign.api.ProposalViews;
import dev.countersign.model.effect.Change;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Page;
import dev.countersign.platform.http.Query;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Blame over HTTP. */
@Path("/v1/blame")
@Produces(MediaType.APPLICATION_JSON)
public final class BlameResource {
  /** A proposal, with what it did to the row. */
  public record Item(
      @JsonUnwrapped ProposalView proposal,
      Instant committedAt,
      List<Change> changes,
      @Nullable UUID undoneBy) {}

  private final Blame blame;
  private final ProposalViews views;

  public BlameResource(Blame blame, ProposalViews views) {
    this.blame = blame;
    this.views = views;
  }

  @GET
  public Page<Item> blame(@Auth Reviewer reviewer, @Context UriInfo uri) throws SQLException {
    Page<Blame.Entry> page = blame.find(reviewer, new Query(uri));
    List<Item> items = new ArrayList<>();
    for (Blame.Entry entry : page.items()) {
      items.add(
          new Item(
              views.of(entry.proposal(), reviewer),
              entry.committedAt(),
              entry.changes(),
              entry.undoneBy()));
    }
    return new Page<>(items, page.nextCursor());
  }
}
