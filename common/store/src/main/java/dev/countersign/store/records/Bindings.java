package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.UUID;

/** Reads how approvals of a revision are bound to its preview. */
public final class Bindings {
  private Bindings() {}

  /** Empty unless the revision went to people, and its preview is still kept. */
  public static Optional<EffectBinding> find(Connection connection, UUID id, int revision)
      throws SQLException {
    return Jdbc.first(
        connection,
        "SELECT seal FROM countersign_state.preview WHERE proposal_id = ? AND revision = ? AND part = 0 AND seal IS NOT NULL",
        row -> Json.read(row.getString(1), EffectBinding.class),
        id,
        revision);
  }
}
