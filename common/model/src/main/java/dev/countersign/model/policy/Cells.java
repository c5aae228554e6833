package dev.countersign.model.policy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.Row;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A row as a condition sees it. A cell is converted once, when it is first read. */
final class Cells {
  private final Row row;
  private final TableShape shape;
  private final CostLimit cost;
  private final Map<String, Optional<Object>> converted = new HashMap<>();

  Cells(Row row, TableShape shape, CostLimit cost) {
    this.row = row;
    this.shape = shape;
    this.cost = cost;
  }

  Object get(String column) {
    return converted.computeIfAbsent(column, this::tryToRead).orElseThrow(Unevaluable::new);
  }

  private Optional<Object> tryToRead(String column) {
    try {
      return Optional.of(read(column));
    } catch (Unevaluable e) {
      return Optional.empty();
    }
  }

  private Object read(String column) {
    if (!row.has(column)) {
      throw new Unevaluable();
    }
    String text = row.get(column);
    if (text == null) {
      return Values.Null.NULL;
    }
    TableShape.Column described = shape.column(column).orElseThrow(Unevaluable::new);
    cost.addCell(text);
    return switch (described.kind()) {
      case INTEGER -> Values.decimal(text).toBigInteger();
      case DECIMAL -> {
        cost.spendOnDigits(text.length());
        yield Values.decimal(text);
      }
      case BOOLEAN -> text.startsWith("t");
      case TIME -> text.indexOf(':') == 2 ? text : Values.instant(text);
      case JSON -> json(text);
      case TEXT -> LenientText.read(text, described.type());
      case UUID, OTHER -> text;
    };
  }

  private static Object json(String text) {
    try {
      return convert(Json.MAPPER.readTree(text));
    } catch (JsonProcessingException | NumberFormatException e) {
      throw new Unevaluable();
    }
  }

  private static Object convert(JsonNode node) {
    if (node.isObject()) {
      Map<Object, Object> fields = new LinkedHashMap<>();
      node.properties().forEach(field -> fields.put(field.getKey(), convert(field.getValue())));
      return fields;
    }
    if (node.isArray()) {
      List<Object> items = new ArrayList<>();
      node.forEach(item -> items.add(convert(item)));
      return items;
    }
    if (node.isNumber()) {
      return Values.decimal(node.asText());
    }
    if (node.isBoolean()) {
      return node.booleanValue();
    }
    return node.isNull() ? Values.Null.NULL : node.textValue();
  }
}
