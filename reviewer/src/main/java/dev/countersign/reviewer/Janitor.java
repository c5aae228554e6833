package dev.countersign.reviewer;

import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.Loop;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.Transitions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Ends the proposals whose time is up, and clears away what nobody needs any more. */
final class Janitor implements AutoCloseable {
  /** How long the preview of a proposal that did not commit can still be read. */
  private static final Duration PREVIEW_RETENTION = Duration.ofDays(30);

  private static final int BATCH = 500;

  private static final String CLEAR =
      """
      DELETE FROM countersign_state.session WHERE expires_at < now();
      DELETE FROM countersign_state.sign_in_link WHERE expires_at < now();
      DELETE FROM countersign_state.delivery WHERE at < now() - interval '7 days';
      DELETE FROM countersign_state.preview p
      WHERE (SELECT o.at FROM countersign.outcome o WHERE o.proposal_id = p.proposal_id) < now() - ? * interval '1 s'
      """;

  private final Database database;
  private final Bus bus;
  private final Loop expiry = new Loop("expiry", Duration.ofSeconds(1), this::expire);
  private final Loop clearing = new Loop("clearing", Duration.ofMinutes(10), this::clear);

  Janitor(Database database, Bus bus) {
    this.database = database;
    this.bus = bus;
  }

  void start() {
    expiry.start();
    clearing.start();
  }

  private void expire() throws SQLException {
    for (int i = 0; i < BATCH; i++) {
      Optional<Proposal> expired = database.transaction(Janitor::expireOne);
      if (expired.isEmpty()) {
        return;
      }
      bus.reached(expired.get(), State.EXPIRED, null);
    }
  }

  /** Passes over a proposal that is being committed: the executor checks the time itself. */
  private static Optional<Proposal> expireOne(Connection transaction) throws SQLException {
    List<UUID> due =
        Jdbc.query(
            transaction,
            "SELECT proposal_id FROM countersign_state.progress WHERE expires_at < clock_timestamp()"
                + " AND state IN ('awaiting_review', 'approved') LIMIT 1 FOR UPDATE SKIP LOCKED",
            row -> row.getObject(1, UUID.class));
    if (due.isEmpty()) {
      return Optional.empty();
    }
    Proposal proposal = Proposals.find(transaction, due.get(0)).orElseThrow();
    return Transitions.end(transaction, proposal, State.EXPIRED, null, null)
        ? Optional.of(proposal)
        : Optional.empty();
  }

  private void clear() throws SQLException {
    database.update(CLEAR, PREVIEW_RETENTION.toSeconds());
  }

  @Override
  public void close() {
    expiry.close();
    clearing.close();
  }
}
