package dev.countersign.cli.bench;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.store.Installation;
import java.util.List;

/**
 * Fills the record tables with copies of a committed proposal. The copies get negative record ids
 * and are not published, since waiting for the auditor to log them would measure nothing.
 */
final class PastProposals {
  private static final int BATCH = 50_000;
  private static final List<String> TABLES =
      List.of("proposal", "verification", "decision", "outcome", "row_change");

  private PastProposals() {}

  static void add(LocalDatabase database, int proposals) {
    String model =
        database.query(
            "SELECT proposal_id FROM countersign.outcome WHERE state = 'committed' LIMIT 1");
    database.execute("ALTER PUBLICATION " + Installation.PUBLICATION + " SET (publish = '')");
    for (String table : TABLES) {
      String columns =
          database.query(
              """
          SELECT string_agg(CASE WHEN attname = 'record_id' THEN '-n'
                                 WHEN attname IN ('id', 'proposal_id') THEN '(lpad(to_hex(n / 60 % 65536), 4, ''0'') || left(md5(n::text), 28))::uuid'
                                 WHEN attname = 'key_hash' THEN 'hashint8extended(n % ' || ? || ', 0)'
                                 ELSE quote_ident(attname) END, ', ' ORDER BY attnum)
          FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped
          """,
              Bench.ACCOUNTS, "countersign." + table);
      for (int first = 1; first <= proposals; first += BATCH) {
        database.execute(
            "INSERT INTO countersign.%s SELECT %s FROM countersign.%1$s, generate_series(%d, %d) n WHERE %s = '%s'"
                .formatted(
                    table,
                    columns,
                    first,
                    Math.min(proposals, first + BATCH - 1),
                    table.equals("proposal") ? "id" : "proposal_id",
                    model));
      }
      database.execute("VACUUM ANALYZE countersign." + table);
    }
    database.execute(
        "ALTER PUBLICATION " + Installation.PUBLICATION + " SET (publish = 'insert'); CHECKPOINT");
  }
}
