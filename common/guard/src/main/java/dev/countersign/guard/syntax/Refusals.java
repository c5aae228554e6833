package dev.countersign.guard.syntax;

import dev.countersign.model.Limits;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import java.util.List;
import java.util.stream.Collectors;

/** Refusals that several parts of the guard make. */
public final class Refusals {
  private Refusals() {}

  public static Problem syntax(String message) {
    return Problem.of(
            Reason.UNPARSEABLE_SQL,
            clip(message, 300),
            "Send one statement in PostgreSQL's dialect, with values as $1, $2 and so on.")
        .withSqlstate("42601");
  }

  public static String clip(String message, int codePoints) {
    return message.codePointCount(0, message.length()) > codePoints
        ? message.substring(0, message.offsetByCodePoints(0, codePoints)) + "..."
        : message;
  }

  public static Refusal tooDeep() {
    return tooComplex("The statement nests more than " + Limits.NESTING + " levels deep");
  }

  public static Refusal tooComplex(String message) {
    return new Refusal(
        Reason.TOO_COMPLEX,
        message,
        "Split it into smaller statements, or pass a long list as an array: id = ANY($1).");
  }

  public static Problem needsColumnList(String table, List<String> columns) {
    return Problem.of(
            Reason.INSUFFICIENT_PRIVILEGE,
            "The agent's role cannot use a whole row of " + table + " here",
            "Name the columns that you need: " + identifiers(columns) + ".")
        .withSqlstate("42501");
  }

  public static String identifiers(List<String> names) {
    return names.stream().map(Sql::identifier).collect(Collectors.joining(", "));
  }
}
