package dev.countersign.api;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.job.JobBounds;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.store.Database;
import dev.countersign.store.records.Jobs;
import dev.countersign.store.records.ProposalSearch;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.Submissions;
import dev.countersign.store.records.UndoLineage;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Records requests to undo, whether they come by HTTP, by MCP or from the review page. */
public final class UndoRequests {
  private static final int MOST_PROPOSALS = 10_000;

  /** What may come with a request. Only an agent has idempotency keys. */
  public record Body(
      @Nullable String intent,
      @Nullable String idempotencyKey,
      UndoOptions.@Nullable Triggers triggers,
      UndoOptions.@Nullable Conflicts conflicts) {
    UndoOptions options() {
      return UndoOptions.of(triggers, conflicts);
    }
  }

  /** An undo that is on disk. It is {@code repeated} if an earlier request made it. */
  public record Receipt(Proposal proposal, boolean repeated) {}

  private final Database database;
  private final LivePolicy livePolicy;
  private final Bus bus;
  private final AdmissionSettings admission;
  private final Clock clock;

  /** A person's request can be recorded only with the reviewer service's login. */
  public UndoRequests(
      Database database, LivePolicy livePolicy, Bus bus, AdmissionSettings admission, Clock clock) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.bus = bus;
    this.admission = admission;
    this.clock = clock;
  }

  /**
   * Proposes to undo the caller's committed proposal with this id or prefix. While that undo is
   * open, asking again returns it. Throws a {@link Refusal} if nothing was recorded.
   */
  public Receipt undo(Caller caller, String id, Body body) throws SQLException {
    int maxOpen = admit(caller, body);
    Proposal original = database.call(connection -> ProposalSearch.resolve(connection, caller, id));
    if (original.submission().isJob()) {
      return record(List.of(undoJob(caller, original, body)), maxOpen).get(0);
    }
    if (original.state() != State.COMMITTED) {
      throw new Refusal(
          Reason.WRONG_STATE,
          "The proposal is "
              + original.state().code()
              + ", and only a committed one can be undone.",
          original.state().isFinal()
              ? "It changed nothing, so there is nothing to put back."
              : "To stop it, its agent can withdraw it or a reviewer can decline it.");
    }
    return record(List.of(submission(caller, List.of(original), body)), maxOpen).get(0);
  }

  /**
   * Proposes again an undo that met conflicts, and this time leaves those rows as they are. It is
   * for the same proposals, so it serves a range too.
   */
  public Receipt undoRest(Caller caller, String id, Body body) throws SQLException {
    int maxOpen = admit(caller, body);
    Proposal refused = database.call(connection -> ProposalSearch.resolve(connection, caller, id));
    Problem problem = refused.problem();
    if (!refused.submission().isUndo() || problem == null || problem.conflicts() == null) {
      throw new Refusal(
          Reason.WRONG_STATE,
          "This is not an undo that met conflicts.",
          "Give the id of the undo that was refused, and not that of the proposal.");
    }
    List<UUID> ids = refused.submission().undoes();
    Body rest =
        new Body(
            body.intent() == null ? refused.submission().intent() : body.intent(),
            body.idempotencyKey(),
            Objects.requireNonNullElse(
                body.triggers(), refused.submission().undoOptions().triggers()),
            UndoOptions.Conflicts.SKIP);
    return record(List.of(submission(caller, inOrder(ids), rest)), maxOpen).get(0);
  }

  /** A job is undone by another job, whose batches reverse its batches. */
  private Submission undoJob(Caller caller, Proposal job, Body body) throws SQLException {
    if (!job.state().isFinal()) {
      throw new Refusal(
          Reason.WRONG_STATE,
          "The job has not ended, so it cannot be undone yet.",
          "Cancel it first, or wait for its end.");
    }
    long rows =
        database.call(connection -> Jobs.standing(connection, job.id())).stream()
            .mapToLong(Jobs.CommittedBatch::rows)
            .sum();
    // A trigger that logged each change logs its reversal too.
    return submission(caller, List.of(job), body)
        .undoingJob(new JobRole.Whole(new JobBounds(2 * rows, null), job.id()));
  }

  private List<Proposal> inOrder(List<UUID> ids) throws SQLException {
    Map<UUID, Proposal> found = new HashMap<>();
    database
        .call(connection -> Proposals.load(connection, ids))
        .forEach(each -> found.put(each.id(), each));
    if (found.size() < ids.size()) {
      throw new Refusal(
          Reason.NOT_FOUND,
          "The record of a proposal to undo has expired.",
          "Propose what is still needed as an ordinary change.");
    }
    return ids.stream().map(id -> Objects.requireNonNull(found.get(id))).toList();
  }

  /** Checks the request, and returns how many proposals the caller may have open. */
  private int admit(Caller caller, Body body) throws SQLException {
    ProposalBody.checkNotes(body.intent(), body.idempotencyKey());
    int maxOpen = Integer.MAX_VALUE;
    if (caller instanceof Agent agent) {
      maxOpen =
          Permissions.require(agent, Scope.PROPOSE, livePolicy.current().policy())
              .limits()
              .maxOpenProposals();
    } else if (body.idempotencyKey() != null) {
      throw Bodies.invalid(
          "Only an agent may send an idempotency_key.",
          "Leave it out: while an undo is open, asking again returns the same one.");
    }
    return maxOpen;
  }

  /**
   * Proposes to undo what an agent committed from {@code since} and before {@code until}: one
   * proposal for each tenant and workspace, all recorded or none.
   */
  public List<Receipt> undoAll(
      Reviewer reviewer, String agent, Instant since, @Nullable Instant until, Body body)
      throws SQLException {
    admit(reviewer, body);
    List<UUID> ids =
        database
            .call(
                connection ->
                    UndoLineage.standing(connection, reviewer, agent, since, until, MOST_PROPOSALS))
            .orElseThrow(
                () ->
                    new Refusal(
                        Reason.TOO_LARGE,
                        String.format(
                            Locale.ROOT,
                            "The agent committed more than %,d proposals in that time.",
                            MOST_PROPOSALS),
                        "Undo it in shorter ranges, the latest first."));
    if (ids.isEmpty() && livePolicy.current().policy().agent(agent).isEmpty()) {
      throw new Refusal(
          Reason.NOT_FOUND,
          "The policy has no agent of that name.",
          "Check the name against GET /v1/proposals.");
    }
    // A session setting that names the person decides which rows the statements see.
    boolean byPerson =
        livePolicy.current().policy().agent(agent).stream()
            .flatMap(each -> each.sessionSettings().values().stream())
            .anyMatch(value -> value.contains("{on_behalf_of}"));
    Map<List<Object>, List<Proposal>> lanes = new LinkedHashMap<>();
    for (Proposal original : inOrder(ids)) {
      Agent owner = original.agent();
      lanes
          .computeIfAbsent(
              List.of(owner.lane(), byPerson ? Optional.ofNullable(owner.onBehalfOf()) : ""),
              any -> new ArrayList<>())
          .add(original);
    }
    return record(
        lanes.values().stream().map(originals -> submission(reviewer, originals, body)).toList(),
        Integer.MAX_VALUE);
  }

  private Submission submission(Caller caller, List<Proposal> originals, Body body) {
    Agent owner = caller instanceof Agent agent ? agent : originals.get(0).agent();
    // Whoever could not approve a change cannot approve its undo, or the undo of that.
    String runBy =
        caller instanceof Reviewer
                && originals.stream().anyMatch(each -> each.isRunBy(caller.name()))
            ? caller.name()
            : originals.stream()
                .map(each -> each.agent().onBehalfOf())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    Instant now = clock.instant();
    return new Submission(
        Submission.newId(now),
        now,
        new Agent(
            owner.name(),
            caller instanceof Agent ? owner.keyId() : null,
            owner.tenant(),
            owner.workspace(),
            owner.readWorkspaces(),
            caller instanceof Agent && owner.onBehalfOf() != null ? owner.onBehalfOf() : runBy,
            Scope.ALL),
        List.of(),
        body.intent(),
        body.idempotencyKey(),
        originals.stream().map(Proposal::id).toList(),
        caller instanceof Reviewer ? caller.name() : null,
        body.options(),
        null);
  }

  private List<Receipt> record(List<Submission> undos, int maxOpen) throws SQLException {
    bus.requireUp();
    List<Receipt> receipts =
        database.transaction(
            transaction -> {
              List<Receipt> made = new ArrayList<>();
              for (Submission undo : undos) {
                made.add(record(transaction, undo, maxOpen));
              }
              return made;
            });
    bus.received(
        receipts.stream()
            .filter(each -> !each.repeated())
            .map(each -> each.proposal().submission())
            .toList());
    return receipts;
  }

  private Receipt record(Connection transaction, Submission undo, int maxOpen) throws SQLException {
    Optional<UUID> open =
        undo.idempotencyKey() == null ? UndoLineage.open(transaction, undo) : Optional.empty();
    if (open.isPresent()) {
      return new Receipt(Proposals.find(transaction, open.get()).orElseThrow(), true);
    }
    if (!Submissions.record(transaction, List.of(new Submissions.Offer(undo, maxOpen))).isEmpty()) {
      return new Receipt(Proposal.received(undo), false);
    }
    return new Receipt(
        Submissions.earlier(transaction, undo)
            .orElseThrow(() -> new Refusal(admission.tooManyOpen())),
        true);
  }
}
