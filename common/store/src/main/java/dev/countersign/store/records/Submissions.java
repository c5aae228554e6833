package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Records new proposals. */
public final class Submissions {
  private static final String INSERT =
      """
      WITH offered AS (
        SELECT * FROM json_to_recordset(?::json) AS (
          id uuid, agent text, key_id text, tenant text, workspace text, read_workspaces json, on_behalf_of text,
          statements json, intent text, idempotency_key text, undoes json, requested_by text, lane text, max_open int)),
      open AS MATERIALIZED (
        SELECT lane, (SELECT count(*) FROM countersign_state.progress g WHERE g.lane = lanes.lane) AS n
        FROM (SELECT DISTINCT lane FROM offered) lanes),
      admitted AS (
        SELECT * FROM (SELECT o.*, open.n + row_number() OVER (PARTITION BY lane) AS place FROM offered o JOIN open USING (lane)) queued
        WHERE place <= max_open),
      recorded AS (
        INSERT INTO countersign.proposal (id, agent, key_id, tenant, workspace, read_workspaces, on_behalf_of,
                                          statements, intent, idempotency_key, undoes, requested_by)
        SELECT id, agent, key_id, tenant, workspace, read_workspaces, on_behalf_of, statements, intent, idempotency_key,
               undoes, requested_by
        FROM admitted ORDER BY idempotency_key, place
        ON CONFLICT DO NOTHING RETURNING id)
      INSERT INTO countersign_state.progress (proposal_id, lane, agent, bytes)
      SELECT id, lane, agent, octet_length(statements::text) FROM admitted JOIN recorded USING (id)
      RETURNING proposal_id
      """;

  /** A submission, and how many open proposals its lane may hold. */
  public record Offer(Submission submission, int maxOpen) {}

  private record Line(
      UUID id,
      String agent,
      @Nullable String keyId,
      @Nullable String tenant,
      @Nullable String workspace,
      List<String> readWorkspaces,
      @Nullable String onBehalfOf,
      List<Statement> statements,
      @Nullable String intent,
      @Nullable String idempotencyKey,
      List<UUID> undoes,
      @Nullable String requestedBy,
      String lane,
      int maxOpen) {}

  private Submissions() {}

  /**
   * Records the offers in one statement, and returns the ids of those that were taken. One is left
   * out when its idempotency key has been used or its lane is full: {@link #earlier} tells which.
   */
  public static Set<UUID> record(Connection connection, List<Offer> offers) throws SQLException {
    List<Line> lines = offers.stream().map(Submissions::line).toList();
    return new HashSet<>(
        Jdbc.query(connection, INSERT, row -> row.getObject(1, UUID.class), Json.write(lines)));
  }

  /**
   * The proposal that {@code submission} repeats, if any. Throws if its key was used for something
   * else.
   */
  public static Optional<Proposal> earlier(Connection connection, Submission submission)
      throws SQLException {
    String key = submission.idempotencyKey();
    Optional<Proposal> earlier =
        key == null ? Optional.empty() : Proposals.withKey(connection, submission.agent(), key);
    if (earlier.isPresent() && !earlier.get().submission().asksTheSameAs(submission)) {
      throw new Refusal(
          Reason.IDEMPOTENCY_CONFLICT,
          "This idempotency_key was used for different statements, in proposal "
              + earlier.get().id()
              + ".",
          "Use a new key for a new change; repeat a key only to retry the same request.");
    }
    return earlier;
  }

  private static Line line(Offer offer) {
    Submission s = offer.submission();
    Agent agent = s.agent();
    return new Line(
        s.id(),
        agent.name(),
        agent.keyId(),
        agent.tenant(),
        agent.workspace(),
        agent.readWorkspaces(),
        agent.onBehalfOf(),
        s.statements(),
        s.intent(),
        s.idempotencyKey(),
        s.undoes(),
        s.requestedBy(),
        agent.lane().key(),
        offer.maxOpen());
  }
}
