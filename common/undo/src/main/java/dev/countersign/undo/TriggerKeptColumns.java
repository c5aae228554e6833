package dev.countersign.undo;

import static dev.countersign.undo.TriggerSource.pattern;

import dev.countersign.model.effect.Operation;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The columns that BEFORE UPDATE triggers keep. A column that is missed is compared like any other,
 * which can only cause a conflict.
 *
 * @param always those that every update overwrites
 * @param onEdits those that note an edit only if certain columns change, or if the update gave them
 *     no value of its own
 */
record TriggerKeptColumns(Set<String> always, Set<String> onEdits) {
  private static final Pattern WHOLE_ROW = pattern("\\bnew\\b(?!\\s*+\\.\\s*+[\\w\"])");
  private static final Pattern SIDE = pattern("\\b(?:new|old)\\b");
  private static final Pattern COMPARISON =
      pattern(
          "(.+?)(?:(?<differs>\\bis\\s++distinct\\s++from\\b|\\*?<>|!=)"
              + "|\\bis\\s++not\\s++distinct\\s++from\\b|\\*?=)(.++)");

  /** These three match text that is {@link #bare}. */
  private static final Pattern ROW =
      Pattern.compile("(?:row|to_jsonb|hstore)?(?:new|old)(?:\\.\\*)?(?:::text)?");

  private static final Pattern TIME_OR_USER =
      Pattern.compile(
          "(?:timezone,)?(?:pg_catalog\\.)?"
              + "(?:now|(?:current|clock|statement|transaction)_timestamp|localtimestamp|(?:current|session)_user)"
              + "\\d?(?:attimezone|::\\w+)*");
  private static final Pattern SEARCH_TERMS = Pattern.compile("(?:setweight)?to_tsvector.*");

  static TriggerKeptColumns of(Collection<String> sources) {
    TriggerKeptColumns stamps = new TriggerKeptColumns(new HashSet<>(), new HashSet<>());
    for (String source : sources) {
      for (String column : TriggerSource.assignedColumns(source)) {
        Runs kept = keeping(source, column);
        if (kept == Runs.ALWAYS) {
          stamps.always.add(column);
        } else if (kept == Runs.ON_EDITS) {
          stamps.onEdits.add(column);
        }
      }
    }
    return stamps;
  }

  private static Runs keeping(String source, String column) {
    Runs kept = Runs.NEVER;
    boolean read = false;
    for (TriggerFlow.Step step :
        TriggerFlow.of(source, Operation.UPDATE, condition -> judge(condition, column))) {
      List<TriggerSource.Assignment> assignments = TriggerSource.assignments(step.code());
      read |= assignments.isEmpty() && TriggerSource.reads(step.code()).contains(column);
      for (TriggerSource.Assignment assignment : assignments) {
        String value = assignment.value();
        read |= TriggerSource.reads(value).contains(column);
        if (!assignment.column().equals(column)) {
          continue;
        }
        if (notesAnEdit(value, column)) {
          kept = kept.or(step.runs());
        } else if (read || WHOLE_ROW.matcher(value).find()) {
          // The value that the update gave may find its way back.
          kept = Runs.NEVER;
        } else if (step.runs() == Runs.ALWAYS) {
          kept = Runs.ALWAYS;
        }
      }
    }
    return kept;
  }

  /** Whether the value is the time, the user, the next version or the row's search terms. */
  private static boolean notesAnEdit(String value, String column) {
    String bare = bare(value);
    String itself = "(?:new|old)\\.\"?" + Pattern.quote(bare(column)) + "\"?";
    return TIME_OR_USER.matcher(bare).matches()
        || bare.matches("(?:" + itself + "|coalesce" + itself + ",\\d)\\+1|1\\+" + itself)
        || (SEARCH_TERMS.matcher(bare).matches() && !TriggerSource.reads(value).contains(column));
  }

  /** Judges a comparison of NEW with OLD, for an update that changes other columns than this. */
  private static Runs judge(String condition, String column) {
    Matcher comparison = COMPARISON.matcher(condition);
    if (!comparison.matches()) {
      return Runs.MAYBE;
    }
    String left = comparison.group(1);
    String mirrored =
        SIDE.matcher(left).replaceAll(side -> side.group().equalsIgnoreCase("new") ? "old" : "new");
    if (mirrored.equals(left) || !bare(mirrored).equals(bare(comparison.group(3)))) {
      return Runs.MAYBE;
    }
    Runs differs =
        ROW.matcher(bare(left)).matches()
            ? Runs.ALWAYS
            : TriggerSource.reads(condition).equals(Set.of(column))
                ? Runs.BETWEEN_EDITS
                : Runs.ON_EDITS;
    return comparison.group("differs") == null ? differs.not() : differs;
  }

  /** In lower case, without spaces and brackets. */
  private static String bare(String code) {
    return code.toLowerCase(Locale.ROOT).replaceAll("[\\s()]", "");
  }
}
