package dev.countersign.model.effect;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.countersign.model.Coded;
import dev.countersign.model.QualifiedName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one DDL statement did to the catalog, measured before and after it ran.
 *
 * @param sql the statement as it ran; with {@code role} and {@code searchPath}, enough to repeat it
 */
public record SchemaChange(
    QualifiedName table, String sql, String role, String searchPath, List<Difference> differences) {

  /** The kind of object that differs. */
  public enum Kind implements Coded {
    TABLE,
    COLUMN,
    CONSTRAINT,
    INDEX,
    COMMENT
  }

  /**
   * One object's definition; null on the side where it does not exist.
   *
   * @param name for a comment, the column that it is on, or the table's own full name
   */
  public record Difference(
      Kind kind,
      String name,
      @JsonProperty("old") @Nullable String before,
      @JsonProperty("new") @Nullable String after) {}
}
