package dev.countersign.audit.replay;

import dev.countersign.audit.chain.Link;
import dev.countersign.model.SessionSetting;
import dev.countersign.model.effect.Change;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One committed proposal, as the log has it.
 *
 * @param seq its outcome's
 * @param last its last event
 * @param ddl set for a schema change
 */
record LoggedCommit(
    String id, long seq, Link last, Instant at, List<Change> changes, @Nullable Ddl ddl) {

  /** A schema change, and what it ran with. */
  record Ddl(String sql, String role, String searchPath, List<SessionSetting> settings) {}
}
