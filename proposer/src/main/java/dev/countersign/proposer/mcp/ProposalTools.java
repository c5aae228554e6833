package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.ProposalView;
import dev.countersign.api.UndoRequests;
import dev.countersign.api.Wait;
import dev.countersign.api.job.JobAnswers;
import dev.countersign.api.job.JobView;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.http.Page;
import dev.countersign.platform.http.Query;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.proposer.proposal.JobBody;
import dev.countersign.proposer.proposal.ProposalSubmitter;
import dev.countersign.proposer.statement.RequestContext;
import dev.countersign.store.records.ProposalSearch;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The MCP tools that make, follow and end proposals. */
public record ProposalTools(
    ProposalAnswers answers, ProposalSubmitter submitter, UndoRequests undos, JobAnswers jobs) {
  private static final int USUAL_WAIT_SECONDS = 15;
  private static final int USUAL_PAGE = 20;
  private static final int LARGEST_PAGE = 100;

  private record Id(@Nullable String id) {}

  private record Waiting(@JsonProperty("wait") @Nullable Integer seconds, @Nullable String until) {}

  private record Listing(
      @Nullable State state,
      @Nullable String since,
      @Nullable String until,
      @Nullable String cursor,
      @Nullable Integer limit) {}

  ObjectNode propose(RequestContext caller, ToolArguments arguments) throws SQLException {
    Wait wait = waiting(caller, arguments, USUAL_WAIT_SECONDS);
    ProposalBody body = arguments.rest(ProposalBody.class);
    requireKey(body.idempotencyKey());
    Proposal proposal =
        submitter
            .propose(caller.agent(), body, wait)
            .thenCompose(ProposalSubmitter.Receipt::settled)
            .join();
    return show(proposal, caller.agent());
  }

  ObjectNode status(RequestContext caller, ToolArguments arguments) throws SQLException {
    Permissions.requireAnyScope(caller.agent());
    Wait wait = waiting(caller, arguments, 0);
    return settled(answers.find(caller.agent(), id(arguments)), wait, caller.agent());
  }

  JobView startJob(RequestContext caller, ToolArguments arguments) throws SQLException {
    Wait wait = waiting(caller, arguments, USUAL_WAIT_SECONDS);
    JobBody body = arguments.rest(JobBody.class);
    requireKey(body.idempotencyKey());
    Proposal job =
        submitter
            .startJob(caller.agent(), body)
            .thenCompose(ProposalSubmitter.Receipt::settled)
            .join();
    return jobs.await(caller.agent(), job, wait).join();
  }

  JobView jobStatus(RequestContext caller, ToolArguments arguments) throws SQLException {
    Wait wait = waiting(caller, arguments, 0);
    return jobs.await(caller.agent(), jobs.find(caller.agent(), id(arguments)), wait).join();
  }

  private static void requireKey(@Nullable String idempotencyKey) {
    if (idempotencyKey == null) {
      throw Bodies.invalid(
          "idempotency_key is required, so that a retry cannot make the change twice.",
          "Invent a unique key for this change, and send the same one if you call again.");
    }
  }

  ObjectNode withdraw(Agent agent, ToolArguments arguments) throws SQLException {
    return show(submitter.withdraw(agent, id(arguments)), agent);
  }

  ObjectNode undo(RequestContext caller, ToolArguments arguments) throws SQLException {
    Wait wait = waiting(caller, arguments, USUAL_WAIT_SECONDS);
    String id = id(arguments);
    Proposal undo =
        undos.undo(caller.agent(), id, arguments.rest(UndoRequests.Body.class)).proposal();
    return settled(undo, wait, caller.agent());
  }

  /** A page that is too long is read again with fewer items, so that its cursor skips none. */
  ObjectNode list(Agent agent, ToolArguments arguments, AnswerLimit limit) throws SQLException {
    Listing asked = arguments.rest(Listing.class);
    int count = Math.min(Objects.requireNonNullElse(asked.limit(), USUAL_PAGE), LARGEST_PAGE);
    if (count < 1) {
      throw Bodies.invalid("limit must be at least 1.", "Give a positive number, or leave it out.");
    }
    ObjectNode page = page(answers.list(agent, filter(asked, count)));
    while (count > 1 && !limit.fits(page)) {
      count /= 2;
      page = page(answers.list(agent, filter(asked, count)));
    }
    return page;
  }

  private static ProposalSearch.Filter filter(Listing asked, int count) {
    try {
      return new ProposalSearch.Filter(
          asked.state(),
          null,
          null,
          time(asked.since()),
          time(asked.until()),
          asked.cursor() == null ? null : Long.valueOf(asked.cursor()),
          count);
    } catch (IllegalArgumentException | DateTimeParseException e) {
      throw Bodies.invalid(
          "since and until must be times such as 2027-01-02T10:00:00Z, and cursor a page's next_cursor.",
          "Correct them, or leave them out.");
    }
  }

  private static @Nullable Instant time(@Nullable String text) {
    return text == null ? null : Query.parseTime(text);
  }

  /** Statements can be large, so a listing leaves them to {@code proposal_status}. */
  private static ObjectNode page(Page<ProposalView> found) {
    List<ObjectNode> items =
        found.items().stream()
            .map(
                view -> Json.MAPPER.<ObjectNode>valueToTree(view).<ObjectNode>without("statements"))
            .toList();
    ObjectNode page = Json.MAPPER.valueToTree(new Page<>(items, found.nextCursor()));
    return found.nextCursor() == null ? page : AnswerLimit.truncated(page, AnswerLimit.NEXT_PAGE);
  }

  private ObjectNode settled(Proposal proposal, Wait wait, Agent agent) throws SQLException {
    return show(answers.waiters().await(proposal, wait::isOver, wait.time()).join(), agent);
  }

  /** Models take a returned id for a real row's unless they are told otherwise in words. */
  private ObjectNode show(Proposal proposal, Agent agent) throws SQLException {
    ObjectNode answer = Json.MAPPER.valueToTree(answers.views().of(proposal, agent));
    return proposal.state() == State.COMMITTED || proposal.results().isEmpty()
        ? answer
        : answer.put(
            "note",
            "This has not committed, so its row counts and returned values are provisional. They come"
                + " from a dry run, whose ids are not the final ones. Use them only once the state is committed.");
  }

  /** A longer wait than a host would bear is shortened, not refused. */
  private static Wait waiting(RequestContext caller, ToolArguments arguments, int usualSeconds) {
    Waiting asked = arguments.take(Waiting.class, "wait", "until");
    int seconds =
        Objects.requireNonNullElse(
            asked.seconds(), asked.until() == null ? usualSeconds : USUAL_WAIT_SECONDS);
    if (seconds < 0 || (asked.until() != null && !asked.until().equals("final"))) {
      throw Bodies.invalid(
          "wait must be 0 or more, and until must be final.", "Correct them, or leave them out.");
    }
    long left = caller.deadline().remaining().toSeconds();
    return new Wait(Duration.ofSeconds(Math.min(seconds, left)), asked.until() != null);
  }

  private static String id(ToolArguments arguments) {
    String id = arguments.take(Id.class, "id").id();
    if (id == null) {
      throw Bodies.invalid("id is missing.", "Give the id that propose returned.");
    }
    return id;
  }
}
