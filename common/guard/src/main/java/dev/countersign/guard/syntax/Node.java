package dev.countersign.guard.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * A node of the parse tree. Where a field can hold several types the JSON wraps it, as in {@code
 * {"ColumnRef": {...}}}; elsewhere it does not, and {@code type} is empty. A field that is absent,
 * false or zero is left out, and reads here as an absent node.
 */
public record Node(String type, JsonNode body) {
  public static Node of(JsonNode json) {
    if (json.isObject() && json.size() == 1) {
      String key = json.fieldNames().next();
      if (Character.isUpperCase(key.charAt(0))) {
        return new Node(key, json.get(key));
      }
    }
    return new Node("", json);
  }

  public boolean is(String other) {
    return type.equals(other);
  }

  public boolean exists() {
    return !type.isEmpty() || !body.isEmpty();
  }

  public boolean has(String field) {
    return body.has(field);
  }

  public Node get(String field) {
    return of(body.path(field));
  }

  public List<Node> list(String field) {
    List<Node> nodes = new ArrayList<>();
    body.path(field).forEach(item -> nodes.add(of(item)));
    return nodes;
  }

  public String text(String field) {
    return body.path(field).asText();
  }

  public int number(String field) {
    return body.path(field).asInt();
  }

  /** The parts of a dotted name. A {@code *} is the empty string, which no name can be. */
  public List<String> names(String field) {
    return list(field).stream().map(part -> part.text("sval")).toList();
  }

  /** Where it starts in the statement, in bytes of UTF-8; negative if it has no text. */
  public int location() {
    return number("location");
  }

  /** The nodes directly under this one. */
  public List<Node> children() {
    List<Node> nodes = new ArrayList<>();
    forEachChild((field, child) -> nodes.add(child));
    return nodes;
  }

  /** This node and every node under it, each before its children. */
  public List<Node> descendants() {
    List<Node> nodes = new ArrayList<>();
    collect(nodes);
    return nodes;
  }

  private void collect(List<Node> nodes) {
    nodes.add(this);
    forEachChild((field, child) -> child.collect(nodes));
  }

  /** Visits each node directly under this one, with the name of its field. */
  public void forEachChild(BiConsumer<String, Node> visitor) {
    for (Map.Entry<String, JsonNode> field : body.properties()) {
      if (field.getValue().isObject()) {
        visitor.accept(field.getKey(), of(field.getValue()));
      } else if (field.getValue().isArray()) {
        field.getValue().forEach(item -> visitor.accept(field.getKey(), of(item)));
      }
    }
  }
}
