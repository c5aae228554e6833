package dev.countersign.model.proposal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One statement as the agent sent it.
 *
 * @param name set when {@code sql} is the text of one of the agent's named statements
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Statement(
    String sql, List<JsonNode> params, @Nullable Long expectRows, @Nullable String name) {
  public static Statement of(String sql) {
    return new Statement(sql, List.of(), null, null);
  }
}
