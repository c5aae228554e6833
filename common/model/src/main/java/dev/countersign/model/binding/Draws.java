package dev.countersign.model.binding;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values that a run's statements drew by chance, from a sequence or from the clock. Later runs
 * are handed the same ones, so that whatever is computed from them can be bound exactly.
 *
 * @param values for each call in the statements, its values in the order in which they were drawn
 */
public record Draws(Map<String, List<@Nullable String>> values) {
  public static final Draws NONE = new Draws(Map.of());

  /** Whether a run that was handed these values needed no other. */
  public boolean cover(Draws taken) {
    return taken.values.entrySet().stream()
        .allMatch(
            site -> site.getValue().size() <= values.getOrDefault(site.getKey(), List.of()).size());
  }
}
