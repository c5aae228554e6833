package dev.countersign.platform.settings;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Turns parsed YAML into a tree that Jackson can bind, and remembers the line of each path, such as
 * {@code webhooks[1].url}. Aliases, merges and variables are resolved, and every value stays text.
 * Jackson's own YAML reader is not used because it knows neither aliases nor merges.
 */
final class SettingsTree {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** Aliases can make a small file stand for a huge or an endless tree. */
  private static final int MOST_NODES = 500_000;

  private static final int DEEPEST = 32;

  private final String file;
  private final Variables variables;
  private final Set<String> optional;
  private final Map<String, Integer> lines = new HashMap<>();
  private int nodes;

  /** A path in {@code optional} counts as empty if a variable under it is unset. */
  SettingsTree(String file, Variables variables, Set<String> optional) {
    this.file = file;
    this.variables = variables;
    this.optional = optional;
  }

  JsonNode read(Node root) {
    return read(root, "", 0);
  }

  /** The error for a path. One that the file lacks gets the line of the section around it. */
  Failure fault(String path, String message) {
    String written = path;
    while (!written.isEmpty() && !lines.containsKey(written)) {
      written =
          written.substring(
              0, Math.max(0, Math.max(written.lastIndexOf('.'), written.lastIndexOf('['))));
    }
    return Failure.usage(
        "%s, line %d: %s%s%s"
            .formatted(
                file,
                lines.getOrDefault(written, 1),
                path.isEmpty() ? "" : path + ": ",
                message,
                message.matches("(?s).*[.?]") ? "" : "."));
  }

  static String child(String path, String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  /** People count a list's items from 1. */
  static String item(String path, int index) {
    return path + "[" + (index + 1) + "]";
  }

  private JsonNode read(Node node, String path, int depth) {
    if (depth > DEEPEST || ++nodes > MOST_NODES) {
      throw fault(path, "this is nested too deeply or repeats too much. Check its aliases");
    }
    try {
      if (node instanceof MappingNode mapping) {
        return section(mapping, path, depth);
      }
      return node instanceof SequenceNode sequence
          ? list(sequence, path, depth)
          : value((ScalarNode) node, path);
    } catch (Variables.Unset unset) {
      if (optional.contains(path)) {
        return NODES.nullNode();
      }
      if (optional.stream()
          .anyMatch(part -> path.startsWith(part + ".") || path.startsWith(part + "["))) {
        throw unset;
      }
      throw fault(path, String.valueOf(unset.getMessage()));
    }
  }

  private JsonNode value(ScalarNode scalar, String path) {
    if (scalar.getTag().equals(Tag.NULL)) {
      return NODES.nullNode();
    }
    String text = variables.substitute(scalar.getValue());
    if (text.indexOf('\0') >= 0) {
      throw fault(path, "a value cannot hold a NUL character");
    }
    return NODES.textNode(text.isBlank() ? "" : text);
  }

  private JsonNode list(SequenceNode sequence, String path, int depth) {
    ArrayNode list = NODES.arrayNode();
    for (Node each : sequence.getValue()) {
      String item = item(path, list.size());
      lines.put(item, line(each));
      list.add(read(each, item, depth + 1));
    }
    return list;
  }

  private JsonNode section(MappingNode mapping, String path, int depth) {
    ObjectNode section = NODES.objectNode();
    addKeys(section, mapping, path, depth);
    return section;
  }

  /** A mapping's own keys come before those that it merges, and an earlier merge wins. */
  private void addKeys(ObjectNode section, Node from, String path, int depth) {
    if (!(from instanceof MappingNode mapping) || depth > DEEPEST || ++nodes > MOST_NODES) {
      throw fault(path, "<< must name another section, as in <<: *defaults");
    }
    Map<String, Integer> own = new HashMap<>();
    for (NodeTuple pair : mapping.getValue()) {
      if (!(pair.getKeyNode() instanceof ScalarNode key)) {
        throw fault(path, "a key must be plain text");
      }
      if (!isMerge(pair)) {
        String child = child(path, key.getValue());
        Integer earlier = own.put(key.getValue(), line(key));
        if (earlier != null) {
          lines.put(child, line(key));
          throw fault(
              child, "this key is already set on line " + earlier + ". Keep one of the two");
        }
        if (!section.has(key.getValue())) {
          lines.put(child, line(key));
          section.set(key.getValue(), read(pair.getValueNode(), child, depth + 1));
        }
      }
    }
    mapping.getValue().stream()
        .filter(SettingsTree::isMerge)
        .map(NodeTuple::getValueNode)
        .flatMap(
            value ->
                (value instanceof SequenceNode several ? several.getValue() : List.of(value))
                    .stream())
        .forEach(source -> addKeys(section, source, path, depth + 1));
  }

  private static boolean isMerge(NodeTuple pair) {
    return pair.getKeyNode().getTag().equals(Tag.MERGE);
  }

  private static int line(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
