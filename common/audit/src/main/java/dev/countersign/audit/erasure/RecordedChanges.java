package dev.countersign.audit.erasure;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Streams the row changes that the database holds, committed and previewed. */
record RecordedChanges(Connection connection) {
  private static final String COMMITTED =
      "SELECT proposal_id::text, 0, 0, json_build_array(c), '' FROM countersign.every_row_change c WHERE \"table\" = ANY (?) ORDER BY record_id";
  private static final String PREVIEWED =
      "SELECT proposal_id::text, revision, part, changes, coalesce(seal::text, '') FROM countersign_state.preview";

  /** Small, because one row may be of several megabytes. */
  private static final int FETCH_ROWS = 32;

  /**
   * Some changes of one proposal: a part of a preview, or one committed change.
   *
   * @param binding a preview's binding as JSON, which can hold the keys of rows that were left out
   */
  record Part(String proposalId, int revision, int part, List<Change> changes, String binding) {}

  void committed(Collection<QualifiedName> tables, Consumer<Part> each) throws SQLException {
    stream(each, COMMITTED, tables);
  }

  void previewed(Consumer<Part> each) throws SQLException {
    stream(each, PREVIEWED);
  }

  private void stream(Consumer<Part> each, String query, Object... parameters) throws SQLException {
    Jdbc.transaction(
        connection,
        transaction -> {
          try (PreparedStatement statement = transaction.prepareStatement(query)) {
            statement.setFetchSize(FETCH_ROWS);
            Jdbc.bind(statement, parameters);
            try (ResultSet rows = statement.executeQuery()) {
              while (rows.next()) {
                List<Change> changes = new ArrayList<>();
                Json.read(rows.getString(4), JsonNode.class)
                    .forEach(change -> changes.add(RecordParts.change(change)));
                each.accept(
                    new Part(
                        rows.getString(1),
                        rows.getInt(2),
                        rows.getInt(3),
                        changes,
                        rows.getString(5)));
              }
            }
            return true;
          }
        });
  }
}
