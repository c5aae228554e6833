package dev.countersign.auditor.stream;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.log.Ranges;
import dev.countersign.audit.records.KeyRecords;
import dev.countersign.audit.records.RecordEntry;
import dev.countersign.model.Json;
import dev.countersign.store.RecordType;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Logs each record once, and never ends a batch between a commit's outcome and its rows. So every
 * signed stretch of the log has whole commits, whatever crashes.
 */
final class RecordAppender {

  private final ChainWriter writer;
  private final Ranges logged;
  private final AuditorStatus status;
  private final KeyRecords keys;
  private final ErasableForm form;
  private @Nullable String openCommit;

  /**
   * The open commit's rows that have yet to come. It is negative if rows came before the outcome.
   */
  private long rowsOwed;

  RecordAppender(
      ChainWriter writer, Ranges logged, KeyRecords keys, ErasableForm form, AuditorStatus status) {
    this.writer = writer;
    this.logged = logged;
    this.keys = keys;
    this.form = form;
    this.status = status;
  }

  void add(RecordEntry entry) throws SQLException {
    if (!logged.add(entry.recordId())) {
      return;
    }
    String proposal = entry.proposalId();
    if (!Objects.equals(proposal, openCommit)) {
      openCommit = proposal;
      rowsOwed = 0;
    }
    if (writer.isBatchFull() && isBetweenCommits()) {
      flush();
    }
    Event event = writer.append(entry, form.isOn());
    if (event.is(RecordType.ROW_CHANGE)) {
      rowsOwed--;
    } else if (event.is(RecordType.OUTCOME)) {
      rowsOwed += rows(entry);
    } else if (event.is(RecordType.ADMIN_EVENT)) {
      form.appended(event);
    }
  }

  /** Whether every commit in the open batch has both its outcome and all its rows. */
  boolean isBetweenCommits() {
    return rowsOwed == 0;
  }

  /** Signs and commits the open batch. Call it only between the database's transactions. */
  void flush() throws SQLException {
    if (writer.hasBatch()) {
      status.logged(writer.commit(keys.signingKey()::sign));
    }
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
