package dev.countersign.admin.install;

import dev.countersign.audit.records.KeyRecords;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.Proposals;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;

/**
 * Cuts a copy of a database loose from the installation that it was copied from. The records of
 * finished proposals stay, and start the copy's own audit log.
 */
final class Cloning {
  private static final String FORGET_THE_ORIGINAL =
      """
      UPDATE countersign_state.credential SET revoked_at = clock_timestamp() WHERE revoked_at IS NULL;
      DELETE FROM countersign_state.credential_secret;
      DELETE FROM countersign_state.session;
      DELETE FROM countersign_state.sign_in_link;
      DELETE FROM countersign_state.notice;
      DELETE FROM countersign_state.delivery;
      DELETE FROM countersign_state.webhook;
      DELETE FROM countersign_state.audit_position;
      UPDATE countersign_state.control SET diverged = false, compared_in = NULL;
      """;

  private Cloning() {}

  /** Call it in the transaction that installs. */
  static void detach(Connection transaction, String actor) throws SQLException {
    for (UUID id :
        Jdbc.query(
            transaction,
            "SELECT proposal_id FROM countersign_state.progress",
            row -> row.getObject(1, UUID.class))) {
      Proposal open = Proposals.find(transaction, id).orElseThrow();
      ProposalLifecycle.end(transaction, open, State.WITHDRAWN, actor, null);
    }
    Jdbc.script(transaction, FORGET_THE_ORIGINAL);
    KeyRecords.forgetEarlierKeys(transaction, actor);
  }
}
