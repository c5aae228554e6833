package dev.countersign.guard.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.countersign.model.Json;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a tree that PostgreSQL has stored in its catalogs, such as a view's query. Unlike the
 * view's definition as SQL, it can be had without locking any table, and its names are resolved.
 *
 * <p>The form is {@code {VAR :varno 1 :varattno 2}} for a node, parentheses for a list, and {@code
 * <>} for null.
 */
public final class StoredTree {
  private static final Pattern TOKEN =
      Pattern.compile("[(){}]|(?:[^\\s(){}\\\\]|\\\\.)++", Pattern.DOTALL);

  private final Matcher tokens;

  private StoredTree(String text) {
    tokens = TOKEN.matcher(text);
  }

  /** The first node of a stored list. Numbers and names are left as text. */
  public static Node first(String list) {
    StoredTree reader = new StoredTree(list);
    return Node.of(reader.value(reader.next()).path(0));
  }

  private String next() {
    if (!tokens.find()) {
      throw new IllegalArgumentException("a stored tree ends early");
    }
    return tokens.group();
  }

  private JsonNode value(String token) {
    return switch (token) {
      case "{" -> node();
      case "(" -> list();
      case "<>" -> NullNode.getInstance();
      default -> TextNode.valueOf(token);
    };
  }

  private JsonNode list() {
    ArrayNode items = Json.MAPPER.createArrayNode();
    for (String token = next(); !token.equals(")"); token = next()) {
      items.add(value(token));
    }
    return items;
  }

  /** A constant's bytes follow its field's value, and are skipped. */
  private JsonNode node() {
    ObjectNode node = Json.MAPPER.createObjectNode();
    ObjectNode fields = node.putObject(next());
    for (String token = next(); !token.equals("}"); token = next()) {
      JsonNode value = token.startsWith(":") ? value(next()) : NullNode.getInstance();
      if (!value.isNull()) {
        fields.set(token.substring(1), value);
      }
    }
    return node;
  }
}
