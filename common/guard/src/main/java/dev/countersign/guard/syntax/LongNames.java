package dev.countersign.guard.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Hashes;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps long names whole for a database in an encoding such as LATIN1. There a name has up to 63
 * letters, while the parser cuts it at 63 bytes of UTF-8. So each is parsed as a short stand-in, in
 * a text of the same length, and put back in the tree afterwards.
 */
final class LongNames {
  private static final int LONGEST = 63;

  private final Map<String, String> byStandIn = new HashMap<>();
  private final StringBuilder text = new StringBuilder();

  LongNames(String sql) {
    // No text can hold its own hash, so no name or constant can be taken for a stand-in.
    String prefix = "n" + Hashes.sha256(sql).substring(0, 40) + "_";
    int copied = 0;
    for (Token token : Lexer.tokens(sql)) {
      if (token.kind() != Token.Kind.WORD && token.kind() != Token.Kind.QUOTED_NAME) {
        continue;
      }
      String written = token.in(sql);
      int bytes = written.getBytes(StandardCharsets.UTF_8).length;
      if (bytes > LONGEST) {
        String standIn = prefix + byStandIn.size();
        byStandIn.put(standIn, name(token, written));
        String quoted = token.kind() == Token.Kind.WORD ? standIn : '"' + standIn + '"';
        text.append(sql, copied, token.start()).append(quoted);
        text.append(" ".repeat(bytes - quoted.length()));
        copied = token.end();
      }
    }
    text.append(sql, copied, sql.length());
  }

  private static String name(Token token, String written) {
    StringBuilder name = new StringBuilder();
    if (token.kind() == Token.Kind.WORD) {
      written.chars().forEach(c -> name.append((char) (c < 0x80 ? Character.toLowerCase(c) : c)));
    } else if (written.startsWith("\"")) {
      name.append(written.substring(1, written.length() - 1).replace("\"\"", "\""));
    } else {
      throw Refusals.tooComplex("A name this long cannot be written with U& escapes");
    }
    return name.substring(0, Math.min(name.length(), LONGEST));
  }

  boolean isEmpty() {
    return byStandIn.isEmpty();
  }

  String withStandIns() {
    return text.toString();
  }

  void restore(JsonNode tree) {
    if (tree instanceof ObjectNode object) {
      for (Map.Entry<String, JsonNode> field : object.properties()) {
        String name = byStandIn.get(field.getValue().asText());
        if (name != null) {
          field.setValue(object.textNode(name));
        }
      }
    }
    tree.forEach(this::restore);
  }
}
