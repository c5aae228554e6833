package dev.countersign.store.records;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Finds the proposals that changed one row, by the indexed hashes of its key. */
public final class RowHistory {
  /**
   * Where an update gave the row its key, the search goes on under the key that it had before.
   * OFFSET 0 keeps each step a look-up by hash alone, whatever the statistics say. The test of
   * {@code hashes} is what finds a pack.
   */
  private static final String FIND =
      """
      WITH RECURSIVE seen AS NOT MATERIALIZED (
        SELECT c.* FROM (
          SELECT proposal_id, record_id, ordinal, key_hash, new_key_hash, ARRAY[key_hash] AS keys, ARRAY[new_key_hash] AS new_keys
          FROM countersign.row_change WHERE "table" = ?
          UNION ALL
          SELECT proposal_id, u.record_id, first_ordinal + n::int - 1, key_hash, new_key_hash, key_hashes, new_key_hashes
          FROM countersign.row_pack, unnest(record_ids, key_hashes, new_key_hashes) WITH ORDINALITY u (record_id, key_hash, new_key_hash, n)) c
        WHERE ? OR (SELECT p.tenant FROM countersign.proposal p WHERE p.id = c.proposal_id) IS NOT DISTINCT FROM ?),
      place (hash, until) AS (
        SELECT unnest(?::bigint[]), 9223372036854775807
        UNION
        SELECT c.key_hash, c.record_id FROM place,
          LATERAL (SELECT key_hash, record_id FROM seen WHERE new_key_hash = hash AND new_keys @> ARRAY[hash] OFFSET 0) c
        WHERE c.record_id < until)
      SELECT c.proposal_id, min(c.record_id) AS place, array_agg(DISTINCT c.ordinal) AS ordinals
      FROM place, LATERAL (
        (SELECT proposal_id, record_id, ordinal FROM seen WHERE key_hash = hash AND keys @> ARRAY[hash] OFFSET 0)
        UNION ALL
        (SELECT proposal_id, record_id, ordinal FROM seen WHERE new_key_hash = hash AND new_keys @> ARRAY[hash] OFFSET 0)) c
      WHERE c.record_id < until GROUP BY c.proposal_id HAVING min(c.record_id) < ? ORDER BY 2 DESC LIMIT ?
      """;

  /**
   * One proposal that changed the row.
   *
   * @param cursor where the next page starts, if this is the last of its own
   * @param ordinals the changes' places in its effect
   */
  public record Hit(UUID proposal, long cursor, List<Integer> ordinals) {}

  private RowHistory() {}

  /**
   * New packs are found at once, but quickly only after this. Returns the pages that it sorted in.
   */
  public static long indexPacks(Connection connection) throws SQLException {
    return Jdbc.first(connection, "SELECT countersign_state.index_packs()", row -> row.getLong(1))
        .orElseThrow();
  }

  /** Newest first, among those that the reviewer may see. {@code keys} are spellings of one key. */
  public static List<Hit> find(
      Connection connection,
      Reviewer reviewer,
      QualifiedName table,
      List<Row> keys,
      long cursor,
      int limit)
      throws SQLException {
    return Jdbc.query(
        connection,
        FIND,
        row ->
            new Hit(
                row.getObject(1, UUID.class),
                row.getLong(2),
                List.of((Integer[]) row.getArray(3).getArray())),
        table.toString(),
        reviewer.allTenants(),
        reviewer.tenant(),
        keys.stream().map(key -> Changes.keyHash(table, key)).toList(),
        cursor,
        limit);
  }
}
