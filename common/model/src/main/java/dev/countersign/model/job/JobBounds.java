package dev.countersign.model.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What an agent promises of its job. A batch that would break the promise waits for a person.
 *
 * @param maxRows for all batches together, cascades and triggers included
 * @param everyRow a condition on each row that the statement changes in its own table
 */
public record JobBounds(
    long maxRows, @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String everyRow) {
  JobBounds rewording(UnaryOperator<String> edit) {
    return new JobBounds(maxRows, everyRow == null ? null : edit.apply(everyRow));
  }
}
