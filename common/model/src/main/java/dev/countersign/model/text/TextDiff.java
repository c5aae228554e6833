package dev.countersign.model.text;

import com.github.difflib.DiffUtils;
import com.github.difflib.algorithm.DiffAlgorithmListener;
import com.github.difflib.patch.Chunk;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds where two texts differ, word by word. */
public final class TextDiff {
  /** The characters from {@code start} and before {@code end}. */
  public record Range(int start, int end) {}

  /** A part of the old text, and what stands for it in the new one. Either may be empty. */
  public record Edit(Range before, Range after) {}

  /** Past this many differences, all from the first to the last counts as one. */
  private static final int MOST_DIFFERENCES = 1000;

  /** A word of up to 32 characters. A longer one is read character by character. */
  private static final Pattern TOKEN =
      Pattern.compile("(?s)[\\p{L}\\p{N}]{1,32}+(?![\\p{L}\\p{N}])|.");

  /** Ends a comparison whose time would grow with the square of its input. */
  private static final class Budget extends RuntimeException implements DiffAlgorithmListener {
    private static final long serialVersionUID = 1;

    @Override
    public void diffStart() {}

    @Override
    public void diffStep(int differences, int most) {
      if (differences > MOST_DIFFERENCES) {
        throw this;
      }
    }

    @Override
    public void diffEnd() {}
  }

  private TextDiff() {}

  /** In order. Outside them the two texts are the same. */
  public static List<Edit> edits(String before, String after) {
    List<String> old = tokens(before);
    List<String> now = tokens(after);
    int[] oldAt = offsets(old);
    int[] nowAt = offsets(now);
    return edits(old, now).stream()
        .map(
            edit ->
                new Edit(
                    new Range(oldAt[edit.before.start], oldAt[edit.before.end]),
                    new Range(nowAt[edit.after.start], nowAt[edit.after.end])))
        .toList();
  }

  /** The same for lists, by the places of their items. */
  static <T> List<Edit> edits(List<T> before, List<T> after) {
    try {
      return DiffUtils.diff(before, after, new Budget()).getDeltas().stream()
          .map(delta -> new Edit(range(delta.getSource()), range(delta.getTarget())))
          .toList();
    } catch (Budget spent) {
      return List.of(outermost(before, after));
    }
  }

  /** One edit from the first character that differs to the last. */
  public static Edit outermost(String before, String after) {
    return outermost(before.chars().boxed().toList(), after.chars().boxed().toList());
  }

  private static <T> Edit outermost(List<T> before, List<T> after) {
    int start = 0;
    int oldEnd = before.size();
    int newEnd = after.size();
    while (start < Math.min(oldEnd, newEnd) && before.get(start).equals(after.get(start))) {
      start++;
    }
    while (start < Math.min(oldEnd, newEnd)
        && before.get(oldEnd - 1).equals(after.get(newEnd - 1))) {
      oldEnd--;
      newEnd--;
    }
    return new Edit(new Range(start, oldEnd), new Range(start, newEnd));
  }

  private static Range range(Chunk<?> chunk) {
    return new Range(chunk.getPosition(), chunk.getPosition() + chunk.size());
  }

  private static List<String> tokens(String text) {
    return TOKEN.matcher(text).results().map(MatchResult::group).toList();
  }

  private static int[] offsets(List<String> tokens) {
    int[] offsets = new int[tokens.size() + 1];
    for (int i = 0; i < tokens.size(); i++) {
      offsets[i + 1] = offsets[i] + tokens.get(i).length();
    }
    return offsets;
  }
}
