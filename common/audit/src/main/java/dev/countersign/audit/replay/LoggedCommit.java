package dev.countersign.audit.replay;

import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Link;
import dev.countersign.model.SessionSetting;
import dev.countersign.model.effect.Change;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One committed proposal, as the log has it.
 *
 * @param outcome its outcome event
 * @param last its last event
 * @param erased what it changed besides {@code changes}
 * @param ddl set for a schema change
 */
record LoggedCommit(
    String id,
    Event outcome,
    Link last,
    List<Change> changes,
    List<ErasedRow> erased,
    @Nullable Ddl ddl) {

  /** A schema change, and what it ran with. */
  record Ddl(String sql, String role, String searchPath, List<SessionSetting> settings) {}

  long seq() {
    return outcome.seq();
  }

  Instant at() {
    return outcome.time();
  }
}
