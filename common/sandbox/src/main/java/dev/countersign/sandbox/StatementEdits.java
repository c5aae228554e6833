package dev.countersign.sandbox;

import dev.countersign.guard.analysis.KeyFilter;
import dev.countersign.model.binding.Draws;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Countersign adds to an agent's statements so that one approval can cover them.
 *
 * @param draws the random values to hand out before any new ones are drawn; null to leave the calls
 *     as they are, as when a rule judges the commit afresh
 * @param filters tests that a row must pass to be updated or deleted
 */
public record StatementEdits(@Nullable Draws draws, List<KeyFilter> filters) {
  public static final StatementEdits NONE = new StatementEdits(null, List.of());

  public boolean narrow() {
    return !filters.isEmpty();
  }

  public StatementEdits and(List<KeyFilter> more) {
    return new StatementEdits(draws, Stream.concat(filters.stream(), more.stream()).toList());
  }

  public StatementEdits handing(Draws drawn) {
    return new StatementEdits(drawn, filters);
  }
}
