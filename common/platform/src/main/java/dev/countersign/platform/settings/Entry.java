package dev.countersign.platform.settings;

import dev.countersign.model.Coded;
import dev.countersign.model.Failure;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** One place in the settings file, which may be empty. Every fault it finds names its line. */
final class Entry {
  private static final int DEEPEST_MERGE = 4;
  private static final int WIDEST_SCALE = 1000;

  private final String file;
  private final Variables variables;
  private final String path;
  private final int line;
  private final @Nullable Node node;
  private @Nullable Map<String, Entry> children;

  Entry(String file, Variables variables, String path, int line, @Nullable Node node) {
    this.file = file;
    this.variables = variables;
    this.path = path;
    this.line = line;
    this.node = node;
  }

  /** Whether the key is in the file, even with nothing after it. */
  boolean written() {
    return node != null;
  }

  boolean present() {
    return node != null && !node.getTag().equals(Tag.NULL);
  }

  /** Whether there is no value, an empty one, or a list of nothing. */
  boolean blank() {
    return node instanceof SequenceNode list
        ? list.getValue().isEmpty()
        : !(node instanceof MappingNode) && text().isEmpty();
  }

  Failure fault(String message) {
    return fault(message, null);
  }

  private Failure fault(String message, @Nullable Throwable cause) {
    String where = file + ", line " + line + ": " + (path.isEmpty() ? "" : path + ": ");
    return new Failure(
        Failure.Kind.USAGE, where + message + (message.matches("(?s).*[.?]") ? "" : "."), cause);
  }

  /** Refuses any key but these. */
  Entry keys(String... known) {
    children()
        .forEach(
            (key, child) -> {
              if (!Arrays.asList(known).contains(key)) {
                String nearest =
                    Collections.min(
                        Arrays.asList(known), Comparator.comparingInt(each -> distance(key, each)));
                throw child.fault(
                    "unknown key. Did you mean "
                        + nearest
                        + "? The keys here are "
                        + String.join(", ", known));
              }
            });
    return this;
  }

  Entry get(String key) {
    Entry child = children().get(key);
    return child != null ? child : child(key, line, null);
  }

  Map<String, Entry> children() {
    if (children == null) {
      children = node != null && present() ? read(node, 0) : Map.of();
    }
    return children;
  }

  private Map<String, Entry> read(Node from, int depth) {
    if (from instanceof ScalarNode scalar && scalar.getValue().contains("\u00a0")) {
      throw fault("there is a non-breaking space in this section. Type a plain one");
    }
    if (!(from instanceof MappingNode mapping) || depth > DEEPEST_MERGE) {
      throw fault("this must be a section of `key: value` lines, with a space after each colon");
    }
    Map<String, Entry> own = new LinkedHashMap<>();
    Map<String, Entry> merged = new LinkedHashMap<>();
    for (NodeTuple pair : mapping.getValue()) {
      Node value = pair.getValueNode();
      if (!(pair.getKeyNode() instanceof ScalarNode key)) {
        throw fault("a key must be plain text");
      }
      if (key.getTag().equals(Tag.MERGE)) {
        List<Node> sources =
            value instanceof SequenceNode several ? several.getValue() : List.of(value);
        sources.forEach(source -> read(source, depth + 1).forEach(merged::putIfAbsent));
        continue;
      }
      Entry child = child(key.getValue(), key.getStartMark().getLine() + 1, value);
      Entry earlier = own.put(key.getValue(), child);
      if (earlier != null) {
        throw child.fault(
            "this key is already set on line " + earlier.line + ". Keep one of the two");
      }
    }
    merged.forEach(own::putIfAbsent);
    return own;
  }

  private Entry child(String key, int childLine, @Nullable Node value) {
    return new Entry(file, variables, path.isEmpty() ? key : path + "." + key, childLine, value);
  }

  List<Entry> items() {
    if (!present()) {
      return List.of();
    }
    if (!(node instanceof SequenceNode sequence)) {
      throw fault("this must be a list: write [a, b], or start each item's line with a dash");
    }
    List<Entry> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      items.add(
          new Entry(
              file,
              variables,
              path + "[" + (items.size() + 1) + "]",
              item.getStartMark().getLine() + 1,
              item));
    }
    return items;
  }

  /** A list's values in the file's order. A single value stands for a list of one. */
  <T> Set<T> set(Function<String, T> parser) {
    Set<T> values = new LinkedHashSet<>();
    if (node instanceof ScalarNode) {
      value(parser).ifPresent(values::add);
    } else {
      items().forEach(item -> values.add(item.required(parser)));
    }
    return Collections.unmodifiableSet(values);
  }

  /** Empty if the key is absent or blank. The parser refuses with an exception's message. */
  <T> Optional<T> value(Function<String, T> parser) {
    if (!present()) {
      return Optional.empty();
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw fault(
          "this must be a single value, in quotes if it starts with a bracket or holds a colon");
    }

    try {
      String text = variables.substitute(scalar.getValue());
      if (text.indexOf('\0') >= 0) {
        throw new IllegalArgumentException("a value cannot hold a NUL character");
      }
      return text.isBlank() ? Optional.empty() : Optional.of(parser.apply(text));
    } catch (IllegalArgumentException | Failure e) {
      throw fault(String.valueOf(e.getMessage()), e);
    }
  }

  <T> T required(Function<String, T> parser) {
    return value(parser).orElseThrow(() -> fault("this is required. Give it a value"));
  }

  Optional<String> text() {
    return value(text -> text);
  }

  String requiredText() {
    return required(text -> text);
  }

  boolean flag(boolean otherwise) {
    return value(
            text ->
                switch (text.toLowerCase(Locale.ROOT)) {
                  case "true", "yes", "on" -> true;
                  case "false", "no", "off" -> false;
                  default ->
                      throw new IllegalArgumentException("'" + text + "' must be true or false");
                })
        .orElse(otherwise);
  }

  /** A number that is not negative, with every digit kept. */
  Optional<BigDecimal> decimal() {
    return value(
        text -> {
          if (!text.matches("\\d[\\d_]*(\\.\\d+)?([eE][+-]?\\d{1,2})?")
              || text.length() > WIDEST_SCALE) {
            throw new IllegalArgumentException(
                "'" + text + "' must be a number that is not negative, such as 500 or 49.95");
          }
          return new BigDecimal(text.replace("_", ""));
        });
  }

  Optional<Long> whole(long least, long most) {
    return value(
        text -> {
          String digits = text.replace("_", "");
          if (!digits.matches("\\d{1,18}")
              || Long.parseLong(digits) < least
              || Long.parseLong(digits) > most) {
            throw new IllegalArgumentException(
                "'" + text + "' must be a whole number from " + least + " to " + most);
          }
          return Long.parseLong(digits);
        });
  }

  Optional<Integer> integer(int least, int most) {
    return whole(least, most).map(Long::intValue);
  }

  Optional<Duration> duration(Duration longest) {
    Optional<Duration> duration = value(Durations::parse);
    if (duration.filter(length -> length.isZero() || length.compareTo(longest) > 0).isPresent()) {
      throw fault("this must be longer than zero and at most " + longest.toDays() + "d");
    }
    return duration;
  }

  /** The text is not repeated in the fault, since a chat service's URL is a secret. */
  static URI webUrl(String text) {
    String advice = "this must be a URL that starts with https:// or http:// and names a host";
    try {
      URI url = new URI(text);
      if (url.getHost() == null
          || !List.of("http", "https").contains(String.valueOf(url.getScheme()))) {
        throw new IllegalArgumentException(advice);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(advice);
    }
  }

  static <E extends Enum<E> & Coded> Function<String, E> oneOf(Class<E> type) {
    return text ->
        Coded.find(type, text.toLowerCase(Locale.ROOT))
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "'"
                            + text
                            + "' must be one of "
                            + String.join(
                                ", ",
                                Arrays.stream(type.getEnumConstants())
                                    .map(each -> each.code())
                                    .toList())));
  }

  private static int distance(String from, String to) {
    int[] row = new int[to.length() + 1];
    Arrays.setAll(row, j -> j);
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j <= to.length(); j++) {
        int substitution = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(substitution, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
