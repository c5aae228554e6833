package dev.countersign.undo;

import dev.countersign.model.effect.Operation;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads what a PL/pgSQL trigger does from its text. */
final class TriggerSource {
  /** Comments, and strings other than the values of TG_OP. */
  private static final Pattern INERT =
      Pattern.compile(
          "('(?:INSERT|UPDATE|DELETE)')|'[^']*+'|--[^\\n]*+|/\\*.*?\\*/", Pattern.DOTALL);

  private static final Pattern WRITE =
      Pattern.compile("(?i)(?<!')\\b(?:insert|update|delete|merge|perform|execute|call)\\b");
  private static final Pattern RETURN = pattern("\\breturn\\b([^;]*+)");
  private static final Pattern EITHER_ROW =
      pattern(
          "coalesce\\s*+\\(\\s*+(?:new\\s*+,\\s*+old|old\\s*+,\\s*+new)\\s*+\\)"
              + "|case\\b(?:(?!\\bthen\\b).)*+(?:then\\s++(?:new|old)\\b(?:(?!\\b(?:then|else)\\b).)*+)++"
              + "else\\s++(?:new|old)\\s++end");

  private static final String FIELD = "new\\s*+\\.\\s*+(\"[^\"]++\"|[\\w$]++)";
  private static final Pattern READ = pattern("\\b" + FIELD);
  private static final Pattern ASSIGNMENT =
      pattern("(?:^|\\b(?:begin|then|else|loop)\\b)\\s*+" + FIELD + "\\s*+:?=(.*+)");
  private static final Pattern INTO =
      pattern(
          "\\binto\\s++(?:strict\\s++)?(?:[\\w$]++\\s*+,\\s*+)*+"
              + FIELD
              + "(?:\\s*+,\\s*+[\\w$.\"]++)*+");
  private static final Pattern SELECT = pattern("^\\s*+select\\b");

  /** A column of NEW, and the expression or the query that gives it a value. */
  record Assignment(String column, String value) {}

  private TriggerSource() {}

  /** Tidying a value, as in {@code NEW.email := lower(NEW.email)}, is not filling it. */
  static Set<String> filledColumns(Collection<String> sources) {
    return sources.stream()
        .flatMap(TriggerSource::allAssignments)
        .filter(each -> !reads(each.value()).contains(each.column()))
        .map(Assignment::column)
        .collect(Collectors.toSet());
  }

  static Set<String> assignedColumns(String source) {
    return allAssignments(source).map(Assignment::column).collect(Collectors.toSet());
  }

  private static Stream<Assignment> allAssignments(String source) {
    return Stream.of(code(source).split(";", -1)).flatMap(each -> assignments(each).stream());
  }

  /** What one statement assigns, by an operator or with INTO. */
  static List<Assignment> assignments(String statement) {
    Matcher assignment = ASSIGNMENT.matcher(statement);
    if (assignment.find()) {
      return List.of(new Assignment(column(assignment.group(1)), assignment.group(2)));
    }
    Matcher into = INTO.matcher(statement);
    if (!into.find()) {
      return List.of();
    }
    Set<String> columns = reads(into.group());
    String query = SELECT.matcher(into.replaceFirst(" ")).replaceFirst("");
    return columns.stream().map(column -> new Assignment(column, query)).toList();
  }

  /** The columns of NEW that the code names. */
  static Set<String> reads(String code) {
    return READ.matcher(code)
        .results()
        .map(each -> column(each.group(1)))
        .collect(Collectors.toSet());
  }

  /** Whether a BEFORE trigger can skip such a write and make one of its own. */
  static boolean mayDivert(String source, Operation operation) {
    String reached =
        TriggerFlow.of(source, operation, any -> Runs.MAYBE).stream()
            .map(TriggerFlow.Step::code)
            .collect(Collectors.joining(";"));
    return WRITE.matcher(reached).find()
        && RETURN.matcher(reached).results().anyMatch(each -> maySkip(each.group(1), operation));
  }

  /** NEW is null in a delete and OLD in an insert, so returning those skips the row too. */
  private static boolean maySkip(String returned, Operation operation) {
    String value = returned.strip().replaceFirst("(?s)^\\((.*)\\)$", "$1").strip();
    if (value.equalsIgnoreCase("new")) {
      return operation == Operation.DELETE;
    }
    if (value.equalsIgnoreCase("old")) {
      return operation == Operation.INSERT;
    }
    return !EITHER_ROW.matcher(value).matches();
  }

  static boolean mentions(String source, String name) {
    return Pattern.compile("(?i)(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])")
        .matcher(code(source))
        .find();
  }

  /** The source without its comments and strings. */
  static String code(String source) {
    return INERT.matcher(source).replaceAll(found -> found.group(1) == null ? " " : "$1");
  }

  static Pattern pattern(String regex) {
    return Pattern.compile(
        regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS);
  }

  private static String column(String written) {
    return written.startsWith("\"")
        ? written.substring(1, written.length() - 1)
        : written.toLowerCase(Locale.ROOT);
  }
}
