package dev.countersign.auditor.stream;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.SigningKey;
import dev.countersign.audit.records.Ranges;
import dev.countersign.audit.records.RecordEntry;
import dev.countersign.model.Json;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Logs each record once, and never ends a batch between a commit's outcome and its rows. So every
 * signed stretch of the log has whole commits, whatever crashes.
 */
final class Appender {
  /** Bounds what a reader must hold before it meets a signature. */
  private static final int BATCH_CHARS = 4 << 20;

  private final ChainWriter writer;
  private final Ranges logged;
  private final Status status;
  private SigningKey key;
  private @Nullable String openCommit;
  private long rowsOwed;

  Appender(ChainWriter writer, Ranges logged, SigningKey key, Status status) {
    this.writer = writer;
    this.logged = logged;
    this.key = key;
    this.status = status;
  }

  SigningKey key() {
    return key;
  }

  void signWith(SigningKey newer) {
    key = newer;
  }

  void add(RecordEntry entry) {
    if (!logged.add(entry.recordId())) {
      return;
    }
    String proposal = entry.proposalId();
    if (!Objects.equals(proposal, openCommit)) {
      openCommit = proposal;
      rowsOwed = 0;
    }
    if (writer.batchChars() >= BATCH_CHARS) {
      flushIfWhole();
    }
    writer.append(entry);
    if (entry.type().equals("row_change")) {
      rowsOwed--;
    } else if (entry.type().equals("outcome")) {
      rowsOwed += rows(entry);
    }
  }

  void flushIfWhole() {
    if (rowsOwed == 0) {
      flush();
    }
  }

  /** For a point that is known to lie between database transactions. */
  void flush() {
    status.logged(writer.commit(key));
    rowsOwed = 0;
  }

  private static long rows(RecordEntry outcome) {
    return "\"committed\"".equals(outcome.columns().get("state"))
        ? Json.read(outcome.columns().getOrDefault("effect", "null"), JsonNode.class)
            .path("rows")
            .asLong()
        : 0;
  }
}
