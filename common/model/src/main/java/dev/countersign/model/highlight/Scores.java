package dev.countersign.model.highlight;

import dev.countersign.model.effect.Change;
import dev.countersign.model.text.Nouns;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps, for each row of an effect, the trait in which it is most unusual. */
final class Scores {
  /** What a trait describes. The less it has to do with the change, the rarer it must be. */
  enum Role {
    /** What the statement does to the row. */
    CHANGE(2),
    /** A value that is written, overwritten or deleted. */
    VALUE(3.5),
    /** How such a value is spelt. */
    FORM(4.5),
    /** What the statement leaves alone. */
    CONTEXT(5.5);

    private final double bitsNeeded;

    Role(double bitsNeeded) {
      this.bitsNeeded = bitsNeeded;
    }
  }

  /** Says why the i-th row is unusual, given how many rows are not. */
  @FunctionalInterface
  interface Explanation {
    String of(int i, String others);
  }

  private final List<Change> changes;
  private final Map<Integer, Highlight> best = new HashMap<>();

  /** The rows whose reason speaks of the change itself, which says more than a value does. */
  private final BitSet explainedByChange = new BitSet();

  Scores(List<Change> changes) {
    this.changes = changes;
  }

  /** Takes one trait's {@link Surprise} for each of the given rows. */
  void add(
      int[] ordinals, @Nullable String column, Role role, double[] bits, Explanation explanation) {
    String others = Nouns.number(Arrays.stream(bits).filter(each -> each <= 0).count());
    for (int i = 0; i < bits.length; i++) {
      if (bits[i] >= role.bitsNeeded) {
        double score = 1 + bits[i] - role.bitsNeeded;
        // A side effect is usually the echo of a direct change, which should come first.
        score /= changes.get(ordinals[i]).sideEffect() ? 2 : 1;
        Highlight earlier = best.get(ordinals[i]);
        if (earlier == null || earlier.score() < score) {
          boolean keepsReason = role != Role.CHANGE && explainedByChange.get(ordinals[i]);
          best.put(
              ordinals[i],
              earlier != null && keepsReason
                  ? new Highlight(ordinals[i], earlier.column(), earlier.reason(), score)
                  : new Highlight(ordinals[i], column, explanation.of(i, others), score));
          explainedByChange.set(ordinals[i], keepsReason || role == Role.CHANGE);
        }
      }
    }
  }

  List<Highlight> ranked() {
    return best.values().stream()
        .sorted(
            Comparator.comparingDouble(Highlight::score)
                .thenComparingInt(Highlight::ordinal)
                .reversed())
        .toList();
  }
}
