package dev.countersign.executor;

import dev.countersign.platform.Loop;
import dev.countersign.store.Database;
import dev.countersign.store.records.RowHistory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sorts the keys that jobs have changed into blame's index, so that no batch spends time on it. */
final class PackIndex implements Loop.Step {
  static final Duration LOOK_EVERY = Duration.ofSeconds(2);

  private final Database database;
  private final AtomicBoolean behind = new AtomicBoolean();

  PackIndex(Database database) {
    this.database = database;
  }

  void packsWereWritten() {
    behind.set(true);
  }

  @Override
  public void run() throws SQLException {
    if (behind.getAndSet(false)) {
      database.call(RowHistory::indexPacks);
    }
  }
}
