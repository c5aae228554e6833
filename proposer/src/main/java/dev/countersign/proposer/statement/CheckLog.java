package dev.countersign.proposer.statement;

import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.platform.work.WriteCombiner;
import dev.countersign.store.Database;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends statement_check records, many to a round trip when there are many. */
final class CheckLog implements AutoCloseable {
  /** The columns that the proposer fills. {@code decision} is allowed or refused. */
  record Entry(
      String kind,
      String agent,
      @Nullable String tenant,
      @Nullable String workspace,
      String database,
      String role,
      String applicationName,
      @Nullable String queryid,
      @Nullable String normalizedQuery,
      String decision,
      @Nullable String reason,
      @Nullable String estimatedCost,
      @Nullable Long estimatedRows,
      List<QualifiedName> relations,
      long policyVersion,
      String catalogVersion) {}

  private static final String COLUMNS =
      "kind, agent, tenant, workspace, database, role, application_name, queryid, normalized_query,"
          + " decision, reason, estimated_cost, estimated_rows, relations, policy_version, catalog_version";
  private static final String INSERT =
      "INSERT INTO countersign.statement_check (%s) SELECT %s FROM json_populate_recordset(NULL::countersign.statement_check, ?::json)"
          .formatted(COLUMNS, COLUMNS);

  private final WriteCombiner<String, String> combiner;

  CheckLog(Database database) {
    combiner =
        new WriteCombiner<>(
            "statement-checks",
            String::length,
            entries -> {
              database.update(INSERT, "[" + String.join(",", entries) + "]");
              return entries;
            });
  }

  void start() {
    combiner.start();
  }

  /** Returns once the record is committed, so no answer leaves without one. */
  void append(Entry entry) {
    combiner.submit(Json.write(entry)).join();
  }

  @Override
  public void close() {
    combiner.close();
  }
}
