package dev.countersign.store.records;

import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The outbox of notices, which a trigger fills at each transition of a proposal. */
public final class Notices {
  /** Takes only the oldest of a proposal's notices for a topic, so that none overtakes another. */
  private static final String CLAIM =
      """
      UPDATE countersign_state.notice SET next_attempt_at = clock_timestamp() + ? * interval '1 ms'
      WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM countersign_state.notice n
        WHERE %s AND topic = ANY (?) AND next_attempt_at <= clock_timestamp() AND NOT EXISTS (
          SELECT FROM countersign_state.notice e WHERE e.proposal_id = n.proposal_id AND e.topic = n.topic AND e.id < n.id OFFSET 0)
        LIMIT ? FOR UPDATE SKIP LOCKED))
      RETURNING *, set_config('synchronous_commit', 'off', true)
      """;

  private static final String CLAIM_OF_PROPOSALS = CLAIM.formatted("proposal_id = ANY (?::uuid[])");
  private static final String CLAIM_OVERDUE =
      CLAIM.formatted("next_attempt_at < clock_timestamp() - interval '1 s'");

  /** With a list for each column of the key, PostgreSQL would try every combination of them. */
  private static final String DELETE =
      """
      DELETE FROM countersign_state.notice WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM countersign_state.notice n WHERE (n.proposal_id, n.topic, n.id) = (s.proposal_id, s.topic, s.id))
        FROM unnest(?::uuid[], ?::text[], ?::bigint[]) s (proposal_id, topic, id)))
      """;

  /** A notice that Kafka has not acknowledged. {@code topic} is its name without the prefix. */
  public record Unsent(
      long id,
      UUID proposalId,
      String topic,
      int revision,
      String state,
      @Nullable String idempotencyKey,
      @Nullable String reason) {}

  private Notices() {}

  /** Takes a lease on these proposals' notices. They are due again when it ends. */
  public static List<Unsent> claim(
      Connection connection,
      Collection<UUID> proposals,
      Set<String> topics,
      Duration lease,
      int most)
      throws SQLException {
    return Jdbc.query(
        connection, CLAIM_OF_PROPOSALS, Notices::read, lease.toMillis(), proposals, topics, most);
  }

  /** Takes a lease on notices that the process which queued them has not sent. */
  public static List<Unsent> claimOverdue(
      Connection connection, Set<String> topics, Duration lease, int most) throws SQLException {
    return Jdbc.query(connection, CLAIM_OVERDUE, Notices::read, lease.toMillis(), topics, most);
  }

  /** Deletes notices that Kafka has acknowledged. */
  public static int delete(Connection connection, List<Unsent> sent) throws SQLException {
    return Jdbc.update(
        connection,
        DELETE,
        sent.stream().map(Unsent::proposalId).toList(),
        sent.stream().map(Unsent::topic).toList(),
        sent.stream().map(Unsent::id).toList());
  }

  private static Unsent read(ResultSet row) throws SQLException {
    return new Unsent(
        row.getLong("id"),
        row.getObject("proposal_id", UUID.class),
        row.getString("topic"),
        row.getInt("revision"),
        row.getString("state"),
        row.getString("idempotency_key"),
        row.getString("reason"));
  }
}
