package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.effect.Change;
import dev.countersign.model.proposal.Verification;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A verification, with all that is recorded beside it.
 *
 * @param rule the rule that approved, if one did
 * @param firstPart the start of the preview, if there is one. Further parts are written as they are
 *     stored, so that a large effect is never held as JSON.
 * @param binding set when people decide
 */
public record Verdict(
    Verification verification,
    @Nullable String rule,
    List<Change> changes,
    @Nullable Part firstPart,
    @Nullable EffectBinding binding) {
  private static final int PART_ROWS = 500;
  private static final int PART_CHARACTERS = 512 << 10;
  private static final int CHARACTERS_OF_A_RESULT_ROW = 500;

  /** A page of the preview. {@code changes} is a JSON array, and {@code end} the next ordinal. */
  record Part(int firstOrdinal, int end, String changes) {}

  public static Verdict of(
      Verification verification,
      @Nullable String rule,
      List<Change> changes,
      @Nullable EffectBinding binding) {
    return new Verdict(
        verification,
        rule,
        changes,
        changes.isEmpty() && binding == null ? null : part(changes, 0),
        binding);
  }

  static Part part(List<Change> changes, int first) {
    StringBuilder json = new StringBuilder("[");
    int next = first;
    for (;
        next < changes.size() && next - first < PART_ROWS && json.length() < PART_CHARACTERS;
        next++) {
      json.append(next == first ? "" : ",").append(Json.write(changes.get(next)));
    }
    return new Part(first, next, json.append(']').toString());
  }

  /** How many of the changes the first part has. */
  int inFirstPart() {
    return firstPart == null ? 0 : firstPart.end();
  }

  /** Roughly what it adds to a batch. */
  public int bytes() {
    return (firstPart == null ? 0 : firstPart.changes().length())
        + CHARACTERS_OF_A_RESULT_ROW
            * verification.results().stream()
                .mapToInt(result -> result.returning() == null ? 0 : result.returning().size())
                .sum();
  }
}
