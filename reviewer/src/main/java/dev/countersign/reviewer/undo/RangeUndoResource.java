package dev.countersign.reviewer.undo;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalView;
import dev.countersign.api.UndoRequests;
import dev.countersign.api.Wait;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Query;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.sql.SQLException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Undoing all that an agent did in a time range, over HTTP. */
@Path("/v1/undo")
public final class RangeUndoResource {
  private record Body(
      @Nullable String agent,
      @Nullable String since,
      @Nullable String until,
      @Nullable String intent,
      UndoOptions.@Nullable Triggers triggers,
      UndoOptions.@Nullable Conflicts conflicts) {}

  /** One undo for each tenant and workspace. */
  public record Answer(List<ProposalView> items) {}

  private final ProposalAnswers answers;
  private final UndoRequests undos;

  public RangeUndoResource(ProposalAnswers answers, UndoRequests undos) {
    this.answers = answers;
    this.undos = undos;
  }

  @POST
  public Response undo(@Auth Reviewer reviewer, @Context UriInfo uri, InputStream request)
      throws SQLException {
    Wait wait = Wait.of(uri);
    Body body = Bodies.read(request, Body.class);
    if (body.agent() == null || body.since() == null) {
      throw Bodies.invalid(
          "The body needs agent and since.",
          "Send, for example, {\"agent\": \"support-bot\", \"since\": \"2027-01-02T10:00:00Z\"}.");
    }
    Instant since = time("since", body.since());
    Instant until = body.until() == null ? null : time("until", body.until());
    if (until != null && !until.isAfter(since)) {
      throw Bodies.invalid(
          "until must be later than since.", "Leave until out to undo everything up to now.");
    }
    List<UndoRequests.Receipt> receipts =
        undos.undoAll(
            reviewer,
            body.agent(),
            since,
            until,
            new UndoRequests.Body(body.intent(), null, body.triggers(), body.conflicts()));
    List<CompletableFuture<Proposal>> settling =
        receipts.stream()
            .map(each -> answers.waiters().await(each.proposal(), wait::isOver, wait.time()))
            .toList();
    List<ProposalView> items = new ArrayList<>();
    for (CompletableFuture<Proposal> proposal : settling) {
      items.add(answers.views().of(proposal.join(), reviewer));
    }
    return Response.status(
            receipts.stream().allMatch(UndoRequests.Receipt::repeated)
                ? Response.Status.OK
                : Response.Status.ACCEPTED)
        .type(MediaType.APPLICATION_JSON_TYPE)
        .entity(new Answer(items))
        .build();
  }

  private static Instant time(String field, String text) {
    try {
      return Query.parseTime(text);
    } catch (IllegalArgumentException | DateTimeParseException e) {
      throw Bodies.invalid(
          "The field " + field + " is not a time.",
          "Write it with its zone, such as 2027-01-02T10:00:00Z.");
    }
  }
}
