package dev.countersign.admin.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Annotation;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.platform.http.Bodies;
import dev.countersign.store.Jdbc;
import dev.countersign.store.review.Annotations;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One change to the annotation of a table or a column.
 *
 * @param changes to merge into what is there, or null to remove the annotation
 */
public record AnnotationEdit(
    QualifiedName table, @Nullable String column, @Nullable ObjectNode changes) {
  private static final int LONGEST_JSON = 16 << 10;

  /** Reads the operator's words. Throws a usage {@link Failure} if they are malformed. */
  public static AnnotationEdit of(String object, @Nullable String json) {
    List<String> parts = parts(object);
    return new AnnotationEdit(
        new QualifiedName(parts.get(0), parts.get(1)),
        parts.size() == 3 ? parts.get(2) : null,
        json == null ? null : parse(json));
  }

  public String object() {
    return Annotation.name(table, column);
  }

  /** Returns the annotation as it now is. */
  public JsonNode apply(Connection operator, String actor) throws SQLException {
    return Jdbc.transaction(
        operator,
        transaction -> {
          if (changes != null) {
            return Annotations.merge(transaction, table, column, changes, actor);
          }
          Annotations.remove(transaction, table, column, actor);
          return Json.MAPPER.nullNode();
        });
  }

  private static List<String> parts(String name) {
    try {
      List<String> parts = QualifiedName.split(name);
      if (parts.size() != 2 && parts.size() != 3) {
        throw Failure.usage("Name a table as schema.table, and a column as schema.table.column.");
      }
      return parts;
    } catch (IllegalArgumentException e) {
      throw Failure.usage(e.getMessage() + ".");
    }
  }

  private static ObjectNode parse(String text) {
    if (text.length() > LONGEST_JSON) {
      throw Failure.usage(
          "An annotation holds at most 16 KiB, since agents read it with every catalog. Shorten it.");
    }
    try {
      ObjectNode parsed =
          Bodies.read(Bodies.tree(text.getBytes(StandardCharsets.UTF_8)), ObjectNode.class);
      if (parsed.properties().stream()
          .map(Map.Entry::getKey)
          .anyMatch(
              key -> key.strip().equalsIgnoreCase(Annotation.PII) && !key.equals(Annotation.PII))) {
        throw Failure.usage("Only \"pii\", in lower case, masks anything. Spell it that way.");
      }
      return parsed;
    } catch (Refusal e) {
      throw Failure.usage(
          "The annotation must be one JSON object without a NUL. Put it in single quotes, such as '{\"pii\": true}'.");
    }
  }
}
