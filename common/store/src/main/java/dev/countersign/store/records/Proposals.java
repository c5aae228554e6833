package dev.countersign.store.records;

import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Outcome;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.model.proposal.Verification;
import dev.countersign.model.proposal.WaitingFor;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** Reads proposals. Each is read in one statement, so its parts agree. */
public final class Proposals {
  private static final String SELECT =
      """
      SELECT p.*, g.state, g.revision, g.misses, g.cause,
             coalesce(%s, CASE
               WHEN g.lock_wait_ms > 0 THEN 'lock'
               WHEN g.attempts > (g.leased_by IS NOT NULL AND g.next_attempt_at > clock_timestamp())::int THEN 'retry'
               END) AS waiting_for,
             (SELECT json_agg(v ORDER BY v.revision) FROM countersign.verification v WHERE v.proposal_id = p.id) AS verifications,
             (SELECT json_agg(d ORDER BY d.record_id) FROM countersign.decision d WHERE d.proposal_id = p.id) AS decisions,
             (SELECT to_json(o) FROM countersign.outcome o WHERE o.proposal_id = p.id AND g.state IS NULL) AS outcome
      FROM countersign.proposal p
      LEFT JOIN LATERAL (SELECT * FROM countersign_state.progress WHERE proposal_id = p.id OFFSET 0) g ON true
      WHERE p.id = ANY (?::uuid[])
      """
          .formatted(Backlog.HOLD);

  private static final StoredJson<String> TEXTS = new StoredJson<>(String.class);
  private static final StoredJson<UUID> IDS = new StoredJson<>(UUID.class);
  private static final StoredJson<Statement> STATEMENTS = new StoredJson<>(Statement.class);
  private static final StoredJson<Verification> VERIFICATIONS =
      new StoredJson<>(Verification.class);
  private static final StoredJson<Decision> DECISIONS = new StoredJson<>(Decision.class);
  private static final StoredJson<Outcome> OUTCOMES = new StoredJson<>(Outcome.class);

  private Proposals() {}

  /** Those of the ids that exist, in no order. */
  public static List<Proposal> load(Connection connection, Collection<UUID> ids)
      throws SQLException {
    return ids.isEmpty() ? List.of() : Jdbc.query(connection, SELECT, Proposals::read, ids);
  }

  public static Optional<Proposal> find(Connection connection, UUID id) throws SQLException {
    return load(connection, List.of(id)).stream().findFirst();
  }

  /**
   * Waits for any transition that is under way, keeps others out until the transaction ends, and
   * re-reads.
   */
  public static Optional<Proposal> lock(Connection transaction, UUID id) throws SQLException {
    Jdbc.update(
        transaction, "SELECT FROM countersign_state.progress WHERE proposal_id = ? FOR UPDATE", id);
    return find(transaction, id);
  }

  /** The proposal that an agent made earlier under this key, in the same tenant and workspace. */
  public static Optional<Proposal> withKey(
      Connection connection, Agent agent, String idempotencyKey) throws SQLException {
    Optional<UUID> id =
        Jdbc.first(
            connection,
            "SELECT id FROM countersign.proposal WHERE idempotency_key = ? AND agent = ?"
                + " AND coalesce(tenant, '') = coalesce(?, '') AND coalesce(workspace, '') = coalesce(?, '')",
            row -> row.getObject(1, UUID.class),
            idempotencyKey,
            agent.name(),
            agent.tenant(),
            agent.workspace());
    return id.isEmpty() ? Optional.empty() : find(connection, id.get());
  }

  private static Proposal read(ResultSet row) throws SQLException {
    Agent agent =
        new Agent(
            row.getString("agent"),
            row.getString("key_id"),
            row.getString("tenant"),
            row.getString("workspace"),
            TEXTS.many(row.getString("read_workspaces")),
            row.getString("on_behalf_of"),
            Scope.ALL);
    Submission submission =
        new Submission(
            row.getObject("id", UUID.class),
            Objects.requireNonNull(Jdbc.instant(row, "at")),
            agent,
            STATEMENTS.many(row.getString("statements")),
            row.getString("intent"),
            row.getString("idempotency_key"),
            IDS.many(row.getString("undoes")),
            row.getString("requested_by"),
            Optional.ofNullable(row.getString("undo_options"))
                .map(json -> Json.read(json, UndoOptions.class))
                .orElse(UndoOptions.DEFAULT),
            Optional.ofNullable(row.getString("job"))
                .map(json -> Json.read(json, JobRole.class))
                .orElse(null));
    List<Verification> verifications = VERIFICATIONS.many(row.getString("verifications"));
    List<Decision> decisions = DECISIONS.many(row.getString("decisions"));
    String ending = row.getString("outcome");
    if (ending != null) {
      Outcome outcome = OUTCOMES.one(ending);
      return new Proposal(
          submission,
          outcome.state(),
          outcome.revision(),
          0,
          null,
          verifications,
          decisions,
          outcome,
          null);
    }
    String cause = row.getString("cause");
    String waitingFor = row.getString("waiting_for");
    return new Proposal(
        submission,
        Coded.of(State.class, row.getString("state")),
        row.getInt("revision"),
        row.getInt("misses"),
        cause == null ? null : Coded.of(Cause.class, cause),
        verifications,
        decisions,
        null,
        waitingFor == null ? null : Coded.of(WaitingFor.class, waitingFor));
  }
}
