package dev.countersign.store.records;

import dev.countersign.model.Hashes;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Verification;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads a proposal's row changes, by their place in the effect, from 0. */
public final class Changes {
  private static final int ROWS_PER_READ = 5000;
  private static final StoredJson<Change> CHANGES = new StoredJson<>(Change.class);

  private record Part(int firstOrdinal, List<Change> changes) {}

  private Changes() {}

  /** The committed changes or, if the proposal has not committed, those of its latest preview. */
  public static List<Change> page(Connection connection, Proposal proposal, int from, int limit)
      throws SQLException {
    if (proposal.state() == State.COMMITTED) {
      return committed(connection, proposal.id(), from, limit);
    }
    int revision =
        proposal.verifications().stream()
            .filter(each -> each.effect() != null)
            .mapToInt(Verification::revision)
            .max()
            .orElse(proposal.revision());
    return preview(connection, proposal.id(), revision, from, limit);
  }

  /**
   * All the rows of one revision's preview or, without a revision, as {@link #page} gives them. A
   * commit deletes the preview; one snapshot has all of that or none, and then has the record.
   */
  public static List<Change> all(
      Connection transaction, Proposal proposal, @Nullable Integer revision) throws SQLException {
    Jdbc.script(transaction, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    List<Change> changes = new ArrayList<>();
    List<Change> part;
    do {
      part =
          revision == null
              ? page(transaction, proposal, changes.size(), ROWS_PER_READ)
              : preview(transaction, proposal.id(), revision, changes.size(), ROWS_PER_READ);
      changes.addAll(part);
    } while (part.size() == ROWS_PER_READ);
    return changes.isEmpty() && revision == null
        ? committed(transaction, proposal.id(), 0, Integer.MAX_VALUE)
        : changes;
  }

  /** About how much JSON a read of these places would bring, from any revision or the record. */
  public static long bytes(Connection connection, UUID id, int from, int limit)
      throws SQLException {
    return Jdbc.first(
            connection,
            """
        SELECT max(bytes) FROM (VALUES (?::uuid, ?, ?)) wanted (id, first, after), LATERAL (
          SELECT sum(octet_length(changes::text)) FROM countersign_state.preview
          WHERE proposal_id = wanted.id AND first_ordinal >= first AND first_ordinal < after GROUP BY revision
          UNION ALL
          SELECT sum(octet_length(concat(old, new))) FROM countersign.every_row_change
          WHERE proposal_id = wanted.id AND ordinal >= first AND ordinal < after) stored (bytes)
        """,
            row -> row.getLong(1),
            id,
            from,
            (long) from + limit)
        .orElseThrow();
  }

  public static List<Change> committed(Connection connection, UUID id, int from, int limit)
      throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT to_json(c) FROM countersign.every_row_change c WHERE proposal_id = ? AND ordinal >= ? ORDER BY ordinal LIMIT ?",
        row -> CHANGES.one(row.getString(1)),
        id,
        from,
        limit);
  }

  /** Empty once the proposal has committed, or its previews have been cleared away. */
  public static List<Change> preview(
      Connection connection, UUID id, int revision, int from, int limit) throws SQLException {
    long end = (long) from + limit;
    List<Part> parts =
        Jdbc.query(
            connection,
            """
        SELECT first_ordinal, changes FROM countersign_state.preview
        WHERE proposal_id = ? AND revision = ? AND first_ordinal < ? AND first_ordinal >= (
          SELECT max(first_ordinal) FROM countersign_state.preview WHERE proposal_id = ? AND revision = ? AND first_ordinal <= ?)
        ORDER BY part
        """,
            row -> new Part(row.getInt(1), CHANGES.many(row.getString(2))),
            id,
            revision,
            end,
            id,
            revision,
            from);
    List<Change> changes = new ArrayList<>();
    for (Part part : parts) {
      part.changes().stream()
          .skip(Math.max(0, from - part.firstOrdinal()))
          .limit(limit - changes.size())
          .forEach(changes::add);
    }
    return changes;
  }

  /** What blame looks a row up by. The order of the key's columns does not matter. */
  public static long keyHash(QualifiedName table, Row key) {
    return Hashes.sha256Long(table + Json.write(new TreeMap<>(key.toMap())));
  }
}
