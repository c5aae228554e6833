package dev.countersign.store.records;

import static dev.countersign.model.proposal.State.APPROVED;
import static dev.countersign.model.proposal.State.AWAITING_REVIEW;
import static dev.countersign.model.proposal.State.COMMITTED;
import static dev.countersign.model.proposal.State.DECLINED;
import static dev.countersign.model.proposal.State.EXPIRED;
import static dev.countersign.model.proposal.State.FAILED;
import static dev.countersign.model.proposal.State.RECEIVED;
import static dev.countersign.model.proposal.State.REJECTED;
import static dev.countersign.model.proposal.State.WITHDRAWN;

import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.RowKey;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Owns a proposal's state: it declares the legal transitions, and makes every write to {@code
 * countersign_state.progress}, which has a row for each open proposal.
 *
 * <p>A transition locks that row, and happens only if the state and revision are still those that
 * the caller read. So a worker that has lost its lease can waste effort, but do no harm. Triggers
 * on the table queue each transition's notices and webhooks in the same transaction.
 *
 * <p>The operator's login may not write the table. For it, the SQL functions in reconcile.sql and
 * erasure.sql end the proposals that a restore or an erasure has made void.
 */
public final class ProposalLifecycle {
  private static final String UNCHANGED = " WHERE proposal_id = ? AND state = ? AND revision = ?";

  /** Each state has its own attempts. */
  private static final String FRESH_START =
      "attempts = 0, leased_by = NULL, lock_wait_ms = 0, next_attempt_at = clock_timestamp(), touched_at = clock_timestamp()";

  private static final String RECEIVE =
      """
      WITH offered AS (
        SELECT * FROM json_to_recordset(?::json) AS (
          id uuid, agent text, key_id text, tenant text, workspace text, read_workspaces json, on_behalf_of text,
          statements json, intent text, idempotency_key text, undoes json, requested_by text, lane text, max_open int,
          undo_options json, job json, over_kafka boolean, secrets text)),
      open AS MATERIALIZED (
        SELECT lane, (SELECT count(*) FROM countersign_state.progress g WHERE g.lane = lanes.lane) AS n
        FROM (SELECT DISTINCT lane FROM offered) lanes),
      admitted AS (
        SELECT * FROM (SELECT o.*, open.n + row_number() OVER (PARTITION BY lane) AS place FROM offered o JOIN open USING (lane)) queued
        WHERE place <= max_open),
      recorded AS (
        INSERT INTO countersign.proposal (id, agent, key_id, tenant, workspace, read_workspaces, on_behalf_of,
                                          statements, intent, idempotency_key, undoes, requested_by, undo_options, job)
        SELECT id, agent, key_id, tenant, workspace, read_workspaces, on_behalf_of, statements, intent, idempotency_key,
               undoes, requested_by, undo_options, job
        FROM admitted ORDER BY idempotency_key, place
        ON CONFLICT DO NOTHING RETURNING id)
      INSERT INTO countersign_state.progress (proposal_id, lane, agent, bytes, notice_key, secrets)
      SELECT id, lane, agent, octet_length(statements::text), CASE WHEN over_kafka THEN idempotency_key END, secrets
      FROM admitted JOIN recorded USING (id)
      RETURNING proposal_id
      """;

  /**
   * The joins to {@code verified} put each verification before its decision or outcome in the log.
   */
  private static final String VERIFY =
      """
      WITH given AS (
        SELECT * FROM json_to_recordset(?::json) AS (
          proposal_id uuid, revision int, verdict text, policy_version bigint, cause text, effect json, review json,
          results json, problem json, expires_at timestamptz, by text, changes json, seal json)),
      moved AS (
        UPDATE countersign_state.progress g
        SET state = n.verdict, expires_at = n.expires_at, %s
        FROM given n
        WHERE g.proposal_id = ANY (ARRAY(SELECT proposal_id FROM given WHERE verdict <> 'rejected'))
          AND g.proposal_id = n.proposal_id AND g.state = 'received' AND g.revision = n.revision
        RETURNING n.*),
      closed AS (
        DELETE FROM countersign_state.progress g USING given n
        WHERE g.proposal_id = ANY (ARRAY(SELECT proposal_id FROM given WHERE verdict = 'rejected'))
          AND g.proposal_id = n.proposal_id AND g.state = 'received' AND g.revision = n.revision
        RETURNING n.*),
      verified AS (
        INSERT INTO countersign.verification
          (proposal_id, revision, verdict, policy_version, cause, effect, review, results, problem, expires_at)
        SELECT proposal_id, revision, verdict, policy_version, cause, effect, review, results, problem, expires_at
        FROM (TABLE moved UNION ALL TABLE closed) won
        RETURNING proposal_id),
      decided AS (
        INSERT INTO countersign.decision (proposal_id, revision, by, decision, digest, groups)
        SELECT proposal_id, revision, by, 'approve', effect ->> 'digest', '[]'
        FROM moved JOIN verified USING (proposal_id) WHERE by IS NOT NULL),
      ended AS (
        INSERT INTO countersign.outcome (proposal_id, revision, state, results, problem)
        SELECT proposal_id, revision, verdict, '[]', problem FROM closed JOIN verified USING (proposal_id)),
      previewed AS (
        INSERT INTO countersign_state.preview (proposal_id, revision, part, first_ordinal, changes, seal)
        SELECT proposal_id, revision, 0, 0, changes, seal FROM moved WHERE changes IS NOT NULL)
      SELECT proposal_id FROM verified
      """
          .formatted(FRESH_START);

  private static final String CLAIM =
      """
      UPDATE countersign_state.progress
      SET attempts = attempts + 1, leased_by = ?, next_attempt_at = clock_timestamp() + ? * interval '1 ms'
      WHERE proposal_id = ANY (ARRAY(
        SELECT proposal_id FROM countersign_state.progress g
        WHERE proposal_id = ANY (?::uuid[]) AND state = ? AND %s FOR UPDATE SKIP LOCKED))
      RETURNING proposal_id, attempts, lock_wait_ms, CASE WHEN ? THEN set_config('synchronous_commit', 'off', true) END
      """
          .formatted(Backlog.DUE);

  private static final String ANSWER_AGAIN =
      """
      WITH open AS (
        UPDATE countersign_state.progress SET notice_key = ? WHERE proposal_id = (
          SELECT proposal_id FROM countersign_state.progress WHERE proposal_id = ? FOR UPDATE SKIP LOCKED)
        RETURNING *)
      INSERT INTO countersign_state.notice (proposal_id, topic, revision, state, idempotency_key, reason)
      SELECT proposal_id, 'verdicts', revision, state, notice_key, NULL FROM open WHERE state <> 'received'
      UNION ALL
      SELECT proposal_id, 'outcomes', revision, state, ?, problem ->> 'reason' FROM countersign.outcome WHERE proposal_id = ?
      """;

  /**
   * One worker's right to work on a proposal, for a while.
   *
   * @param attempt 1, plus the earlier attempts in this state that began and never finished
   * @param lockWait how long other transactions' locks have kept the proposal back
   */
  public record Lease(UUID proposalId, UUID worker, int attempt, Duration lockWait) {}

  private ProposalLifecycle() {}

  /** The states that may follow {@code state}. */
  public static Set<State> after(State state) {
    return switch (state) {
      case RECEIVED -> Set.of(AWAITING_REVIEW, APPROVED, REJECTED, WITHDRAWN, FAILED);
      case AWAITING_REVIEW -> Set.of(APPROVED, RECEIVED, DECLINED, WITHDRAWN, EXPIRED);
      case APPROVED -> Set.of(COMMITTED, RECEIVED, DECLINED, WITHDRAWN, EXPIRED, FAILED);
      case COMMITTED, REJECTED, DECLINED, WITHDRAWN, EXPIRED, FAILED -> Set.of();
    };
  }

  /** Throws {@code wrong_state} unless the proposal may go to {@code next}. */
  public static void require(Proposal proposal, State next) {
    require(proposal.state(), next);
  }

  static void require(State state, State next) {
    if (!after(state).contains(next)) {
      throw new Refusal(
          Reason.WRONG_STATE,
          "The proposal is " + state.code() + ", so it cannot become " + next.code() + ".",
          "Read the proposal again to see where it stands.");
    }
  }

  /** Opens the proposals that {@link Submissions} gives as JSON, and returns those it took. */
  static Set<UUID> receive(Connection connection, String offers) throws SQLException {
    return ids(connection, RECEIVE, offers);
  }

  /** Applies the verdicts that {@link Verdicts} gives as JSON, and returns those it took. */
  static Set<UUID> verify(Connection connection, String verdicts) throws SQLException {
    return ids(connection, VERIFY, verdicts);
  }

  /**
   * Records a person's decision, unless they have made it on this revision. Lock the proposal
   * first.
   */
  public static boolean decide(Connection transaction, Decision decision) throws SQLException {
    return Jdbc.update(
            transaction,
            "INSERT INTO countersign.decision (proposal_id, revision, by, decision, digest, binding, comment, groups, key_id)"
                + " VALUES (?, ?, ?, ?, ?, ?, ?, ?::json, ?) ON CONFLICT DO NOTHING",
            decision.proposalId(),
            decision.revision(),
            decision.by(),
            decision.decision(),
            decision.digest(),
            decision.binding(),
            decision.comment(),
            Json.write(decision.groups()),
            decision.keyId())
        == 1;
  }

  /**
   * Hands a proposal whose approvals are complete to the executor. Returns whether it did. A job
   * runs for as long as it takes, so it no longer expires.
   */
  public static boolean approve(Connection transaction, Proposal proposal) throws SQLException {
    require(proposal, APPROVED);
    boolean isJob = proposal.submission().isJob();
    boolean moved =
        Jdbc.update(
                transaction,
                "UPDATE countersign_state.progress SET state = 'approved', "
                    + (isJob ? "expires_at = NULL, " : "")
                    + FRESH_START
                    + UNCHANGED,
                proposal.id(),
                proposal.state(),
                proposal.revision())
            == 1;
    if (moved && isJob) {
      Jobs.start(transaction, proposal.id());
    }
    return moved;
  }

  /**
   * Records a batch in the transaction that has run it, as approved by its job. That transaction
   * goes on to commit it, or rolls back. A job that gets on has its earlier interruptions forgiven.
   */
  public static Proposal openBatch(Connection transaction, Proposal job, Submission batch)
      throws SQLException {
    Submissions.record(transaction, List.of(new Submissions.Offer(batch, Integer.MAX_VALUE)));
    Jdbc.update(
        transaction,
        "UPDATE countersign_state.progress SET attempts = 1 WHERE proposal_id = ? AND attempts > 1",
        job.id());
    return new Proposal(batch, APPROVED, 1, 0, null, List.of(), List.of(), null, null);
  }

  /** Ends a job whose batches have all committed. Its own outcome has no rows. */
  public static boolean complete(Connection connection, Proposal job) throws SQLException {
    return close(
        connection,
        job,
        COMMITTED,
        null,
        null,
        new EffectSummary(job.effect().orElseThrow().digest(), 0, List.of(), null, 0, false));
  }

  /** Starts the next revision, which needs a fresh preview and fresh approvals. */
  public static boolean sendBack(Connection connection, Proposal proposal, Cause cause, int misses)
      throws SQLException {
    return revise(connection, proposal, cause, misses, List.of());
  }

  /** Starts the next revision, to be previewed without these rows. */
  public static boolean leaveOut(Connection connection, Proposal proposal, Collection<RowKey> rows)
      throws SQLException {
    return revise(connection, proposal, Cause.ROWS_LEFT_OUT, 0, rows);
  }

  /** The rows that the present revision was started without, beyond those of earlier revisions. */
  public static List<RowKey> rowsToLeaveOut(Connection connection, Proposal proposal)
      throws SQLException {
    return Jdbc.first(
            connection,
            "SELECT leave_out FROM countersign_state.progress WHERE proposal_id = ? AND leave_out IS NOT NULL",
            row -> List.of(Json.read(row.getString(1), RowKey[].class)),
            proposal.id())
        .orElse(List.of());
  }

  private static boolean revise(
      Connection connection,
      Proposal proposal,
      Cause cause,
      int misses,
      Collection<RowKey> leaveOut)
      throws SQLException {
    require(proposal, RECEIVED);
    return Jdbc.update(
            connection,
            "UPDATE countersign_state.progress SET state = 'received', revision = revision + 1, cause = ?,"
                + " misses = ?, leave_out = ?::json, expires_at = NULL, "
                + FRESH_START
                + UNCHANGED,
            cause,
            misses,
            Json.write(leaveOut),
            proposal.id(),
            proposal.state(),
            proposal.revision())
        == 1;
  }

  /**
   * Writes each receipt's outcome and first rows, in the transaction that locked the proposals and
   * made their writes. With {@code complete}, COMMIT goes out in the same round trip.
   */
  static void commit(
      Connection transaction, List<Receipts.Receipt> receipts, List<String> rows, boolean complete)
      throws SQLException {
    receipts.forEach(receipt -> require(receipt.proposal(), COMMITTED));
    Jdbc.update(
        transaction,
        "SELECT countersign_state.conclude(?::uuid[], ?, ?, ?, ?);" + (complete ? "COMMIT" : ""),
        receipts.stream().map(receipt -> receipt.proposal().id()).toList(),
        receipts.get(0).proposal().revision(),
        receipts.stream().map(receipt -> Json.write(receipt.effect())).toList(),
        receipts.stream().map(receipt -> Json.write(receipt.results())).toList(),
        rows);
  }

  /** Ends a proposal without a write. {@code by} names who declined or withdrew it. */
  public static boolean end(
      Connection connection,
      Proposal proposal,
      State ending,
      @Nullable String by,
      @Nullable Problem problem)
      throws SQLException {
    boolean ended = close(connection, proposal, ending, by, problem, null);
    if (ended && proposal.submission().isJob()) {
      // Its held batch must not commit after it.
      for (Proposal held : Jobs.lockHeld(connection, proposal.id()).stream().toList()) {
        close(connection, held, WITHDRAWN, by, null, null);
      }
    }
    return ended;
  }

  private static boolean close(
      Connection connection,
      Proposal proposal,
      State ending,
      @Nullable String by,
      @Nullable Problem problem,
      @Nullable EffectSummary effect)
      throws SQLException {
    require(proposal, ending);
    return Jdbc.update(
            connection,
            "WITH closed AS (DELETE FROM countersign_state.progress"
                + UNCHANGED
                + " RETURNING proposal_id, revision)"
                + " INSERT INTO countersign.outcome (proposal_id, revision, state, by, results, problem, effect)"
                + " SELECT proposal_id, revision, ?, ?, '[]', ?::json, ?::json FROM closed",
            proposal.id(),
            proposal.state(),
            proposal.revision(),
            ending,
            by,
            problem == null ? null : Json.write(problem),
            effect == null ? null : Json.write(effect))
        == 1;
  }

  /**
   * Ends one proposal whose time is up, if there is any. It passes over one that is being
   * committed, since the executor checks the time itself.
   */
  public static Optional<Proposal> expireOne(Connection transaction) throws SQLException {
    Set<UUID> due =
        ids(
            transaction,
            "SELECT proposal_id FROM countersign_state.progress WHERE expires_at < clock_timestamp()"
                + " AND state IN ('awaiting_review', 'approved') LIMIT 1 FOR UPDATE SKIP LOCKED");
    for (Proposal proposal : Proposals.load(transaction, due)) {
      if (end(transaction, proposal, EXPIRED, null, null)) {
        return Optional.of(proposal);
      }
    }
    return Optional.empty();
  }

  /**
   * Queues a notice of where a proposal stands, for an agent that has sent it again over Kafka.
   * That notice and the later ones carry its idempotency key. Returns false if there is nothing to
   * tell yet.
   */
  public static boolean answerAgain(Connection connection, Proposal proposal) throws SQLException {
    String key = proposal.submission().idempotencyKey();
    return Jdbc.update(connection, ANSWER_AGAIN, key, proposal.id(), key, proposal.id()) > 0;
  }

  /**
   * Takes a lease on each of the ids that is due in {@code state}. The attempt is counted before it
   * starts, so that one which kills its process counts too.
   *
   * @param durable whether to wait until the count is on disk, where it outlasts a crash of
   *     PostgreSQL
   */
  public static List<Lease> claim(
      Connection connection,
      Collection<UUID> ids,
      State state,
      UUID worker,
      Duration length,
      boolean durable)
      throws SQLException {
    return Jdbc.query(
        connection,
        CLAIM,
        row ->
            new Lease(
                row.getObject(1, UUID.class),
                worker,
                row.getInt(2),
                Duration.ofMillis(row.getLong(3))),
        worker,
        length.toMillis(),
        ids,
        state,
        !durable);
  }

  /** Extends those leases that the worker still holds. Nobody can claim a row that is locked. */
  public static int renew(Connection connection, Collection<UUID> ids, UUID worker, Duration length)
      throws SQLException {
    return Jdbc.update(
        connection,
        "UPDATE countersign_state.progress SET next_attempt_at = clock_timestamp() + ? * interval '1 ms'"
            + " WHERE proposal_id = ANY (ARRAY(SELECT proposal_id FROM countersign_state.progress"
            + " WHERE proposal_id = ANY (?::uuid[]) AND leased_by = ? FOR UPDATE SKIP LOCKED))",
        length.toMillis(),
        ids,
        worker);
  }

  /**
   * Gives up a lease, and sets the next attempt's time. Returns false if the proposal has moved on,
   * or another worker has it.
   *
   * @param failed whether the attempt stays counted
   * @param lockWait the new total of {@link Lease#lockWait}
   */
  public static boolean release(
      Connection connection, Lease lease, boolean failed, Duration pause, Duration lockWait)
      throws SQLException {
    return Jdbc.update(
            connection,
            "UPDATE countersign_state.progress SET leased_by = NULL, attempts = attempts - ?, lock_wait_ms = ?,"
                + " next_attempt_at = clock_timestamp() + ? * interval '1 ms' WHERE proposal_id = ? AND leased_by = ?",
            failed ? 0 : 1,
            lockWait.toMillis(),
            pause.toMillis(),
            lease.proposalId(),
            lease.worker())
        == 1;
  }

  private static Set<UUID> ids(Connection connection, String sql, Object... parameters)
      throws SQLException {
    return new HashSet<>(
        Jdbc.query(connection, sql, row -> row.getObject(1, UUID.class), parameters));
  }
}
