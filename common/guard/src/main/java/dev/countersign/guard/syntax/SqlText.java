package dev.countersign.guard.syntax;

import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A statement's text and tokens, with the edits that the guard wants to make to it. */
public final class SqlText {
  private record Edit(int start, int end, String replacement) {}

  private final String sql;
  private final List<Token> tokens;
  private final Map<Integer, Integer> tokenAtByte = new HashMap<>();
  private final Set<Edit> edits = new LinkedHashSet<>();

  public SqlText(String sql, List<Token> tokens) {
    this.sql = sql;
    this.tokens = tokens;
    int bytes = 0;
    int at = 0;
    for (int i = 0; i < tokens.size(); i++) {
      for (; at < tokens.get(i).start(); at++) {
        char c = sql.charAt(at);
        bytes += c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3;
      }
      tokenAtByte.put(bytes, i);
    }
  }

  public List<Token> tokens() {
    return tokens;
  }

  /** The index of the token at which a node starts, or -1. */
  public int indexOf(Node node) {
    return tokenAtByte.getOrDefault(node.location(), -1);
  }

  /** Stands for a name that the tree gives no location, and that follows the opening words. */
  public Node nodeAfterWords(int words) {
    int index = words + (int) tokens.stream().takeWhile(token -> token.is(sql, ";")).count();
    int location = sql.substring(0, token(index).start()).getBytes(StandardCharsets.UTF_8).length;
    return new Node("", Json.MAPPER.createObjectNode().put("location", location));
  }

  /** The index of the token that closes the first parenthesis at or after this one. */
  public int closingParenthesis(int from) {
    int depth = 0;
    for (int i = from; i < tokens.size(); i++) {
      depth += is(i, "(") ? 1 : 0;
      if (is(i, ")") && --depth == 0) {
        return i;
      }
    }
    throw unusual();
  }

  public boolean is(int index, String word) {
    return index >= 0 && index < tokens.size() && tokens.get(index).is(sql, word);
  }

  /** A refusal that points at a node. */
  public Refusal refuse(Problem problem, Node node) {
    int index = node.has("location") ? indexOf(node) : -1;
    return new Refusal(
        index < 0 ? problem : problem.at(sql.codePointCount(0, tokens.get(index).start()) + 1));
  }

  public void insertBefore(int index, String text) {
    int start = token(index).start();
    edits.add(new Edit(start, start, " " + text));
  }

  public void insertAfter(int index, String text) {
    int end = token(index).end();
    edits.add(new Edit(end, end, text + " "));
  }

  public void replace(int first, int last, String text) {
    edits.add(new Edit(token(first).start(), token(last).end(), " " + text + " "));
  }

  public boolean isEdited() {
    return !edits.isEmpty();
  }

  public String edited() {
    StringBuilder result = new StringBuilder();
    int from = 0;
    for (Edit edit :
        edits.stream()
            .sorted(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end))
            .toList()) {
      result.append(sql, from, Math.max(from, edit.start())).append(edit.replacement());
      from = Math.max(from, edit.end());
    }
    return result.append(sql, from, sql.length()).toString();
  }

  private Token token(int index) {
    if (index < 0 || index >= tokens.size()) {
      throw unusual();
    }
    return tokens.get(index);
  }

  public static Refusal unusual() {
    return new Refusal(
        Reason.FORBIDDEN_STATEMENT,
        "The statement is written in a way that the guard cannot follow",
        "Write plain names, each with its schema or table, and list the columns in place of *.");
  }
}
