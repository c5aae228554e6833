package dev.countersign.reviewer;

import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.Health;
import dev.countersign.platform.Loop;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.store.Database;
import dev.countersign.store.records.Housekeeping;
import dev.countersign.store.records.ProposalLifecycle;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/** Ends the proposals whose time is up, and clears away what nobody needs any more. */
final class Janitor implements AutoCloseable {
  private static final int BATCH = 500;

  private final Database database;
  private final Bus bus;
  private final Loop expiry;
  private final Loop clearing;

  Janitor(Database database, Bus bus, Health health) {
    this.database = database;
    this.bus = bus;
    this.expiry = new Loop("expiry", Duration.ofSeconds(1), health, this::expire);
    this.clearing = new Loop("clearing", Duration.ofMinutes(10), health, this::clear);
  }

  void start() {
    expiry.start();
    clearing.start();
  }

  private void expire() throws SQLException {
    for (int i = 0; i < BATCH; i++) {
      Optional<Proposal> expired = database.transaction(ProposalLifecycle::expireOne);
      if (expired.isEmpty()) {
        return;
      }
      bus.reached(expired.get(), State.EXPIRED, null);
    }
  }

  private void clear() throws SQLException {
    Housekeeping.clear(database);
  }

  @Override
  public void close() {
    expiry.close();
    clearing.close();
  }
}
