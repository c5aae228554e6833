package dev.countersign.reviewer;

import dev.countersign.api.ProposalAnswers;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.highlight.Highlight;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.http.Auth;
import dev.countersign.platform.http.Page;
import dev.countersign.platform.http.Query;
import dev.countersign.reviewer.diff.Diff;
import dev.countersign.reviewer.diff.Diffs;
import dev.countersign.reviewer.masking.MaskedEffects;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A proposal's row changes, and the unusual ones among them, over HTTP. */
@Path("/v1/proposals")
@Produces(MediaType.APPLICATION_JSON)
public final class ChangesResource {
  private static final int USUAL_PAGE = 100;
  private static final int LARGEST_PAGE = 1000;

  /**
   * A row that stands out.
   *
   * @param ordinal its place among the proposal's changes, from 0
   */
  public record HighlightView(
      QualifiedName table,
      Operation operation,
      @Nullable Row key,
      int ordinal,
      @Nullable String column,
      String reason) {
    static HighlightView of(Diff.Line line) {
      Highlight highlight = Objects.requireNonNull(line.highlight());
      Change change = line.change();
      return new HighlightView(
          change.table(),
          change.operation(),
          change.key(),
          line.ordinal(),
          highlight.column(),
          highlight.reason());
    }
  }

  /** The part of a list that a request asks for. */
  private record Window(int from, int limit) {
    static Window of(UriInfo uri) {
      Query query = new Query(uri);
      return new Window(
          query.number("cursor", 0, 0, Integer.MAX_VALUE),
          query.number("limit", USUAL_PAGE, 1, LARGEST_PAGE));
    }

    /** {@code found} starts at {@code from}, and has an item too many if there is a next page. */
    <T> Page<T> page(List<T> found) {
      return found.size() > limit
          ? new Page<>(found.subList(0, limit), Integer.toString(from + limit))
          : new Page<>(found, null);
    }
  }

  private final ProposalAnswers answers;
  private final MaskedEffects maskedEffects;
  private final Diffs diffs;

  ChangesResource(ProposalAnswers answers, MaskedEffects maskedEffects, Diffs diffs) {
    this.answers = answers;
    this.maskedEffects = maskedEffects;
    this.diffs = diffs;
  }

  @GET
  @Path("{id}/changes")
  public Page<Change> changes(
      @Auth Reviewer reviewer, @PathParam("id") String id, @Context UriInfo uri)
      throws SQLException {
    Window window = Window.of(uri);
    Proposal proposal = answers.find(reviewer, id);
    return window.page(maskedEffects.page(reviewer, proposal, window.from(), window.limit() + 1));
  }

  @GET
  @Path("{id}/highlights")
  public Page<HighlightView> highlights(
      @Auth Reviewer reviewer, @PathParam("id") String id, @Context UriInfo uri)
      throws SQLException {
    Window window = Window.of(uri);
    Proposal proposal = answers.find(reviewer, id);
    return window.page(
        diffs.of(proposal, maskedEffects.latest(reviewer, proposal)).stream()
            .flatMap(diff -> diff.highlighted().stream())
            .skip(window.from())
            .limit(window.limit() + 1)
            .map(HighlightView::of)
            .toList());
  }
}
