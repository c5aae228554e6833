package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.effect.Change;
import dev.countersign.model.proposal.Verification;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A verification, with all that is recorded beside it.
 *
 * @param rule the rule that approved, if one did
 * @param preview the changes, in parts small enough to read a page at a time
 * @param seal set when people decide
 */
public record Verdict(
    Verification verification,
    @Nullable String rule,
    List<Part> preview,
    @Nullable EffectBinding seal) {
  private static final int PART_ROWS = 500;
  private static final int PART_CHARACTERS = 512 << 10;
  private static final int CHARACTERS_OF_A_RESULT_ROW = 500;

  /** {@code changes} is a JSON array. */
  public record Part(int firstOrdinal, String changes) {}

  public static Verdict of(
      Verification verification,
      @Nullable String rule,
      List<Change> changes,
      @Nullable EffectBinding seal) {
    List<Part> parts = new ArrayList<>();
    for (int next = 0; next < changes.size() || (parts.isEmpty() && seal != null); ) {
      int first = next;
      StringBuilder json = new StringBuilder("[");
      for (;
          next < changes.size() && next - first < PART_ROWS && json.length() < PART_CHARACTERS;
          next++) {
        json.append(next == first ? "" : ",").append(Json.write(changes.get(next)));
      }
      parts.add(new Part(first, json.append(']').toString()));
    }
    return new Verdict(verification, rule, parts, seal);
  }

  /** Roughly what it adds to a batch. */
  public int bytes() {
    return (preview.isEmpty() ? 0 : preview.get(0).changes().length())
        + CHARACTERS_OF_A_RESULT_ROW
            * verification.results().stream()
                .mapToInt(result -> result.returning() == null ? 0 : result.returning().size())
                .sum();
  }
}
