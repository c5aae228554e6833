package dev.countersign.model.proposal;

import dev.countersign.model.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one statement did.
 *
 * @param returning null for a statement that returns no rows; it may hold fewer than {@code
 *     rowCount}
 */
public record StatementResult(long rowCount, @Nullable List<Row> returning) {}
