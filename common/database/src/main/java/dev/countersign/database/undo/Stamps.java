package dev.countersign.database.undo;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the columns that a BEFORE UPDATE trigger overwrites on every update that changes a row,
 * without looking at the value that they were given. It stops at whatever it does not understand: a
 * column that it misses is compared like any other, which can only cause a conflict.
 */
final class Stamps {
  private static final String FIELD = "new\\s*+\\.\\s*+(\"[^\"]++\"|[\\w$]++)";
  private static final Pattern READ = pattern("\\b" + FIELD);
  private static final Pattern WHOLE_ROW = pattern("\\bnew\\b(?!\\s*+\\.\\s*+[\\w\"])");
  private static final Pattern ASSIGNMENT = pattern(FIELD + "\\s*+:?=(.*+)");

  /** One statement, or the words that open a block or a branch. */
  private static final Pattern STEP =
      pattern(
          "\\G\\s*+(?:(?<branch>if|els(?:e)?if)\\b(?<condition>.*?)\\bthen\\b"
              + "|(?<word>begin|declare|else)\\b|(?<statement>[^;]*+);)");

  private static final Pattern END_IF = pattern("end\\s++if\\s*+");
  private static final Pattern RETURN = pattern("return\\b");
  private static final Pattern UNKNOWN =
      pattern("(?:case|loop|while|for|foreach|exception|exit)\\b|<<");

  /** These two match a condition in lower case, without spaces and brackets. */
  private static final Pattern HOLDS = Pattern.compile("tg_op='update'|" + rows("isdistinctfrom"));

  private static final Pattern FAILS =
      Pattern.compile("tg_op='(?:insert|delete)'|" + rows("isnotdistinctfrom"));

  /** Whether an update runs a branch, from least to most surely. */
  private enum Runs {
    NEVER,
    MAYBE,
    ALWAYS;

    Runs and(Runs other) {
      return compareTo(other) <= 0 ? this : other;
    }

    Runs not() {
      return this == MAYBE ? MAYBE : this == NEVER ? ALWAYS : NEVER;
    }
  }

  /** An open IF: whether its present branch runs, and whether the ones after it are reached. */
  private record Branch(Runs runs, Runs rest) {}

  private final Deque<Branch> open = new ArrayDeque<>();
  private final Set<String> read = new HashSet<>();
  private final Set<String> found = new HashSet<>();

  private Stamps() {}

  static Set<String> of(Collection<String> sources) {
    Set<String> columns = new HashSet<>();
    for (String source : sources) {
      Stamps stamps = new Stamps();
      stamps.walk(TriggerSource.code(source));
      columns.addAll(stamps.found);
    }
    return columns;
  }

  private void walk(String code) {
    Matcher step = STEP.matcher(code);
    while (step.find()) {
      if (step.group("branch") != null) {
        enter(step.group("branch").equalsIgnoreCase("if"), judge(step.group("condition")));
      } else if ("else".equalsIgnoreCase(step.group("word"))) {
        enter(false, Runs.ALWAYS);
      } else if (step.group("statement") != null && !follow(step.group("statement"))) {
        return;
      }
    }
  }

  private void enter(boolean first, Runs condition) {
    Runs reached = first || open.isEmpty() ? here() : open.pop().rest();
    open.push(new Branch(reached.and(condition), reached.and(condition.not())));
  }

  private Runs here() {
    return open.isEmpty() ? Runs.ALWAYS : open.getFirst().runs();
  }

  private Runs judge(String condition) {
    noteReads(condition);
    String bare = condition.toLowerCase(Locale.ROOT).replaceAll("[\\s()]", "");
    return HOLDS.matcher(bare).matches()
        ? Runs.ALWAYS
        : FAILS.matcher(bare).matches() ? Runs.NEVER : Runs.MAYBE;
  }

  /** False if what comes after the statement may not run. */
  private boolean follow(String statement) {
    if (END_IF.matcher(statement).matches()) {
      return open.poll() != null;
    }
    if (UNKNOWN.matcher(statement).lookingAt()) {
      return false;
    }
    if (here() == Runs.NEVER) {
      return true;
    }
    Matcher assignment = ASSIGNMENT.matcher(statement);
    if (!assignment.matches()) {
      noteReads(statement);
      return !RETURN.matcher(statement).lookingAt();
    }
    String column = TriggerSource.column(assignment.group(1));
    String value = assignment.group(2);
    noteReads(value);
    if (here() == Runs.ALWAYS && !read.contains(column) && !WHOLE_ROW.matcher(value).find()) {
      found.add(column);
    }
    return true;
  }

  private void noteReads(String code) {
    READ.matcher(code).results().forEach(each -> read.add(TriggerSource.column(each.group(1))));
  }

  /** NEW and OLD as whole rows, on either side of the operator. */
  private static String rows(String operator) {
    String row = "(?:row)?(?:new|old)(?:\\.\\*)?";
    return row + operator + row;
  }

  private static Pattern pattern(String regex) {
    return Pattern.compile(
        regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS);
  }
}
