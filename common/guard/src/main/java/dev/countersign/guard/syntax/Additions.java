package dev.countersign.guard.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Text that Countersign adds to a statement that has passed the guard: a call around an expression,
 * a condition, or a column's name. The guard would refuse the result, which names Countersign's
 * schema. So the result is parsed, and must be the same tree once the additions are taken out.
 */
public final class Additions {
  private static final Pattern POSITION = Pattern.compile(".*location|.*_start|.*_end");
  private static final Set<String> ADDED_NODES = Set.of("FuncCall", "BoolExpr", "A_Expr");

  private record Addition(int at, String text) {}

  private final String sql;
  private final List<Token> tokens;
  private final List<Addition> additions = new ArrayList<>();

  public Additions(String sql, List<Token> tokens) {
    this.sql = sql;
    this.tokens = tokens;
  }

  /**
   * Puts text around the tokens from {@code first} to {@code last}. What it adds must have the
   * original as its last argument. Of two that start or end together, add the inner one first.
   */
  public void wrap(int first, int last, String opening, String closing) {
    additions.add(0, new Addition(tokens.get(first).start(), " " + opening));
    after(last, closing);
  }

  public void after(int token, String text) {
    additions.add(new Addition(tokens.get(token).end(), text + " "));
  }

  /**
   * The last token of the part that starts at {@code first}. It ends before one of {@code words},
   * or before the bracket that encloses it. Brackets and CASE within it are passed over.
   */
  public int endOf(int first, String... words) {
    int depth = 0;
    for (int i = first; i < tokens.size(); i++) {
      if (depth == 0 && (is(i, words) || is(i, ")"))) {
        return i - 1;
      }
      depth += is(i, "(", "[", "case") ? 1 : is(i, ")", "]", "end") ? -1 : 0;
    }
    return tokens.size() - 1;
  }

  /** Whether the token is one of these symbols or keywords, and not a name spelt like one. */
  public boolean is(int index, String... words) {
    if (index >= tokens.size()
        || Arrays.stream(words).noneMatch(word -> tokens.get(index).is(sql, word))) {
      return false;
    }
    return index == 0
        || tokens.get(index).kind() != Token.Kind.WORD
        || Stream.of(".", "as", "distinct").noneMatch(word -> tokens.get(index - 1).is(sql, word));
  }

  /** The new text. Throws a {@link Refusal} if it is anything more than the original with these. */
  public String applyTo(Node original, Parser parser) {
    if (additions.isEmpty()) {
      return sql;
    }
    StringBuilder text = new StringBuilder();
    BitSet added = new BitSet();
    int from = 0;
    int bytes = 0;
    for (Addition addition :
        additions.stream().sorted(Comparator.comparingInt(Addition::at)).toList()) {
      String kept = sql.substring(from, addition.at());
      int start = bytes + kept.getBytes(StandardCharsets.UTF_8).length;
      bytes = start + addition.text().getBytes(StandardCharsets.UTF_8).length;
      added.set(start, bytes);
      text.append(kept).append(addition.text());
      from = addition.at();
    }
    String result = text.append(sql, from, sql.length()).toString();
    List<Node> parsed = parser.parse(result);
    if (parsed.size() != 1
        || !without(added, parsed.get(0).body()).equals(without(new BitSet(), original.body()))) {
      throw SqlText.unusual();
    }
    return result;
  }

  /** The tree without positions, added nodes, and names that a column would have anyway. */
  private static JsonNode without(BitSet added, JsonNode json) {
    if (json.isArray()) {
      ArrayNode items = Json.MAPPER.createArrayNode();
      json.forEach(item -> items.add(without(added, item)));
      return items;
    }
    if (!json.isObject()) {
      return json;
    }
    Node node = Node.of(json);
    if (ADDED_NODES.contains(node.type()) && node.location() >= 0 && added.get(node.location())) {
      JsonNode arguments = node.body().path("args");
      return without(added, arguments.path(arguments.size() - 1));
    }
    ObjectNode fields = Json.MAPPER.createObjectNode();
    for (Map.Entry<String, JsonNode> field : json.properties()) {
      JsonNode value = without(added, field.getValue());
      if (!value.isMissingNode() && !POSITION.matcher(field.getKey()).matches()) {
        fields.set(field.getKey(), value);
      }
    }
    if (fields.has("val")
        && fields.path("name").asText().equals(ColumnLabels.of(Node.of(fields.get("val"))))) {
      fields.remove("name");
    }
    return fields;
  }
}
