package dev.countersign.audit.replay;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row change, or a schema change, that replay could not apply because its record has gone.
 *
 * @param table null, like {@code operation}, for a schema change or an expired record
 */
public record ErasedRow(
    long seq, String proposalId, @Nullable String table, @Nullable String operation) {
  static ErasedRow of(Event event) {
    JsonNode kept = event.fields();
    return new ErasedRow(
        event.seq(),
        Objects.requireNonNull(event.proposalId()),
        kept.path("table").textValue(),
        kept.path("operation").textValue());
  }
}
