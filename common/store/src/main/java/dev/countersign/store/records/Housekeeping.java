package dev.countersign.store.records;

import dev.countersign.store.Database;
import java.sql.SQLException;
import java.time.Duration;

/** Deletes the working data that nobody needs any more. It touches no record. */
public final class Housekeeping {
  /** How long the preview of a proposal that did not commit can still be read. */
  private static final Duration PREVIEW_RETENTION = Duration.ofDays(30);

  private static final String CLEAR =
      """
      DELETE FROM countersign_state.session WHERE expires_at < now();
      DELETE FROM countersign_state.sign_in_link WHERE expires_at < now();
      DELETE FROM countersign_state.delivery WHERE at < now() - interval '7 days';
      DELETE FROM countersign_state.job_progress j WHERE NOT EXISTS (SELECT FROM countersign.proposal WHERE id = j.proposal_id);
      DELETE FROM countersign_state.preview p
      WHERE (SELECT o.at FROM countersign.outcome o WHERE o.proposal_id = p.proposal_id) < now() - ? * interval '1 s'
      """;

  private Housekeeping() {}

  public static void clear(Database database) throws SQLException {
    database.update(CLEAR, PREVIEW_RETENTION.toSeconds());
  }
}
