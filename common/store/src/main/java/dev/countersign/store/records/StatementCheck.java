package dev.countersign.store.records;

import dev.countersign.model.QualifiedName;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record of one check, explain or read. Each component is a column of statement_check.
 *
 * @param decision {@code allowed} or {@code refused}
 */
public record StatementCheck(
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
    String catalogVersion) {

  private static final String COLUMNS =
      "kind, agent, tenant, workspace, database, role, application_name, queryid, normalized_query,"
          + " decision, reason, estimated_cost, estimated_rows, relations, policy_version, catalog_version";
  private static final String INSERT =
      "INSERT INTO countersign.statement_check (%s) SELECT %s FROM json_populate_recordset(NULL::countersign.statement_check, ?::json)"
          .formatted(COLUMNS, COLUMNS);

  /** Appends these records, each given as its JSON, in one round trip. */
  public static void appendAll(Database database, List<String> records) throws SQLException {
    database.update(INSERT, "[" + String.join(",", records) + "]");
  }
}
