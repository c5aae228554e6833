package dev.countersign.proposer.catalog;

import dev.countersign.model.Annotation;
import dev.countersign.store.RowEstimates;
import dev.countersign.store.review.Annotations;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * The parts of the catalog that can change with no schema change, and so with no new version.
 *
 * @param rows by oid, the planner's estimate for each table that has one
 */
record UnversionedFacts(Map<Long, Long> rows, List<Annotation> annotations) {
  static UnversionedFacts load(Connection connection) throws SQLException {
    return new UnversionedFacts(RowEstimates.load(connection), Annotations.load(connection));
  }
}
