package dev.countersign.model.policy;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.regex.Matcher;

/** Regular expressions in conditions. They are RE2's, as in CEL, so none can backtrack. */
final class Patterns {
  private static final int LARGEST_FROM_ROW = 5000;
  private static final int STEPS_TO_COMPILE = 20;

  private static final java.util.regex.Pattern REPEAT =
      java.util.regex.Pattern.compile("\\{(?:\\d*+,)?(\\d{1,9}+),?\\}");

  /** RE2/J never finishes compiling some characters under this flag, such as U+1C80. */
  private static final java.util.regex.Pattern IGNORES_CASE =
      java.util.regex.Pattern.compile("\\(\\?[msU]*+i");

  private Patterns() {}

  /** One that the operator wrote in the condition. */
  static Pattern written(String regex) {
    try {
      return Pattern.compile(regex);
    } catch (PatternSyntaxException e) {
      throw new Unevaluable();
    }
  }

  /**
   * One that an agent may have chosen. Nested repeats multiply when compiled, so that {@code
   * ((a{999}){999}){999}} would fill the heap. The size is estimated as if all of them were nested.
   */
  static Pattern fromRow(String regex, CostLimit cost) {
    long size = regex.length();
    for (Matcher repeat = REPEAT.matcher(regex); size <= LARGEST_FROM_ROW && repeat.find(); ) {
      size *= Math.max(1, Long.parseLong(repeat.group(1)));
    }
    if (size > LARGEST_FROM_ROW || IGNORES_CASE.matcher(regex).find()) {
      throw new Unevaluable();
    }
    cost.spend(STEPS_TO_COMPILE * size);
    return written(regex);
  }

  static boolean isFound(Pattern pattern, String text, CostLimit cost) {
    cost.spend((1L + text.length()) * (1 + pattern.programSize() / 8));
    return pattern.matcher(text).find();
  }
}
