package dev.countersign.proposer.statement;

import dev.countersign.model.Json;
import dev.countersign.platform.work.WriteCombiner;
import dev.countersign.store.Database;
import dev.countersign.store.records.StatementCheck;

/** Appends statement_check records, many to a round trip when there are many. */
final class CheckLog implements AutoCloseable {
  private final WriteCombiner<String, String> combiner;

  CheckLog(Database database) {
    combiner =
        new WriteCombiner<>(
            "statement-checks",
            String::length,
            entries -> {
              StatementCheck.appendAll(database, entries);
              return entries;
            });
  }

  void start() {
    combiner.start();
  }

  /** Returns once the record is committed, so no answer leaves without one. */
  void append(StatementCheck entry) {
    combiner.submit(Json.write(entry)).join();
  }

  @Override
  public void close() {
    combiner.close();
  }
}
