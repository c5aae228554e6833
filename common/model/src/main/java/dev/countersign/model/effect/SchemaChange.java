package dev.countersign.model.effect;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.countersign.model.Coded;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.SessionSetting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one DDL statement did to the catalog, measured before and after it ran.
 *
 * @param sql the statement as it ran; with {@code role}, {@code searchPath} and {@code settings},
 *     enough to repeat it
 */
public record SchemaChange(
    QualifiedName table,
    String sql,
    String role,
    String searchPath,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<SessionSetting> settings,
    List<Difference> differences) {

  /**
   * The text that an approval binds. What the settings did to the statement is in the difference.
   */
  public String boundText() {
    return Json.write(new SchemaChange(table, sql, role, searchPath, null, differences));
  }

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
