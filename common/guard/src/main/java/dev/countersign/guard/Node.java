package dev.countersign.guard;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A node of the parse tree. Where a field can hold several types the JSON wraps it, as in {@code
 * {"ColumnRef": {...}}}; elsewhere it does not, and {@code type} is empty. A field that is absent,
 * false or zero is left out, and reads here as an absent node.
 */
record Node(String type, JsonNode body) {
  static Node of(JsonNode json) {
    if (json.isObject() && json.size() == 1) {
      String key = json.fieldNames().next();
      if (Character.isUpperCase(key.charAt(0))) {
        return new Node(key, json.get(key));
      }
    }
    return new Node("", json);
  }

  boolean is(String other) {
    return type.equals(other);
  }

  boolean exists() {
    return !type.isEmpty() || !body.isEmpty();
  }

  boolean has(String field) {
    return body.has(field);
  }

  Node get(String field) {
    return of(body.path(field));
  }

  List<Node> list(String field) {
    List<Node> nodes = new ArrayList<>();
    body.path(field).forEach(item -> nodes.add(of(item)));
    return nodes;
  }

  String text(String field) {
    return body.path(field).asText();
  }

  int number(String field) {
    return body.path(field).asInt();
  }

  /** The parts of a dotted name. A {@code *} is the empty string, which no name can be. */
  List<String> names(String field) {
    return list(field).stream().map(part -> part.text("sval")).toList();
  }

  /** Where it starts in the statement, in bytes of UTF-8; negative if it has no text. */
  int location() {
    return number("location");
  }

  /** Visits each node directly under this one, with the name of its field. */
  void forEachChild(java.util.function.BiConsumer<String, Node> visitor) {
    for (Map.Entry<String, JsonNode> field : body.properties()) {
      if (field.getValue().isObject()) {
        visitor.accept(field.getKey(), of(field.getValue()));
      } else if (field.getValue().isArray()) {
        field.getValue().forEach(item -> visitor.accept(field.getKey(), of(item)));
      }
    }
  }
}
