package dev.countersign.store.records;

import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.proposal.State;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** The queue of notices for webhooks. Triggers fill it, in the transaction of each transition. */
public final class Deliveries {
  /**
   * Puts the next attempt past this one's end, so a crash leaves the delivery to be tried again.
   */
  private static final String CLAIM =
      """
      UPDATE countersign_state.delivery SET attempts = attempts + 1, due_at = clock_timestamp() + interval '30 s'
      WHERE id = ANY (ARRAY(SELECT id FROM countersign_state.delivery WHERE webhook = ? AND due_at <= now()
                            ORDER BY due_at LIMIT ? FOR UPDATE SKIP LOCKED))
      RETURNING *, clock_timestamp() AS claimed_at
      """;

  /** A lock timeout, or a deadlock with a commit. */
  private static final Set<String> BUSY = Set.of("55P03", "40P01");

  /** The states that one webhook hears of. */
  public record Subscription(String id, Set<State> states) {}

  /** That a proposal reached {@code state} at the time {@code at}. */
  public record Delivery(
      UUID id,
      UUID proposalId,
      int revision,
      State state,
      Instant at,
      int attempts,
      Instant claimedAt) {}

  private final Database database;

  public Deliveries(Database database) {
    this.database = database;
  }

  /** Replaces the subscriptions. Returns false, with nothing changed, if the tables were busy. */
  public boolean subscribe(List<Subscription> wanted) throws SQLException {
    try {
      database.update("SELECT countersign_state.subscribe(?::json)", Json.write(wanted));
      return true;
    } catch (SQLException e) {
      if (BUSY.contains(String.valueOf(e.getSQLState()))) {
        return false;
      }
      throw e;
    }
  }

  /** Takes some of a webhook's deliveries that are due, oldest first. */
  public List<Delivery> claim(String webhook, int most) throws SQLException {
    return database.query(CLAIM, Deliveries::read, webhook, most).stream()
        .sorted(Comparator.comparing(Delivery::at))
        .toList();
  }

  public void postpone(Delivery delivery, Duration pause) throws SQLException {
    database.update(
        "UPDATE countersign_state.delivery SET due_at = clock_timestamp() + ? * interval '1 ms' WHERE id = ?",
        pause.toMillis(),
        delivery.id());
  }

  public void remove(Delivery delivery) throws SQLException {
    database.update("DELETE FROM countersign_state.delivery WHERE id = ?", delivery.id());
  }

  private static Delivery read(ResultSet row) throws SQLException {
    return new Delivery(
        row.getObject("id", UUID.class),
        row.getObject("proposal_id", UUID.class),
        row.getInt("revision"),
        Coded.of(State.class, row.getString("state")),
        Objects.requireNonNull(Jdbc.instant(row, "at")),
        row.getInt("attempts"),
        Objects.requireNonNull(Jdbc.instant(row, "claimed_at")));
  }
}
