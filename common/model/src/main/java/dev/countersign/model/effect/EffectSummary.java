package dev.countersign.model.effect;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.model.Hashes;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An effect's counts, without any row's values.
 *
 * @param leftOut how many rows reviewers have left out of it
 * @param growing whether the statements matched more rows from one dry run to the next
 */
public record EffectSummary(
    String digest,
    int rows,
    List<Count> tables,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable SchemaChange schemaChange,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int leftOut,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean growing,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable JobPlan job) {

  /** The summary of anything but a job's samples. */
  public EffectSummary(
      String digest,
      int rows,
      List<Count> tables,
      @Nullable SchemaChange schemaChange,
      int leftOut,
      boolean growing) {
    this(digest, rows, tables, schemaChange, leftOut, growing, null);
  }

  /** These counts as those of a job's samples. The digest then covers the plan too. */
  public EffectSummary sampling(JobPlan plan) {
    return new EffectSummary(
        Hashes.sha256(digest + Json.write(plan)), rows, tables, null, 0, false, plan);
  }

  /**
   * The rows of one table and operation; {@code visible} says whether the agent may learn its name,
   * and {@code byTrigger} whether one of the user's triggers wrote any of them.
   */
  public record Count(
      QualifiedName table,
      Operation operation,
      int rows,
      boolean sideEffect,
      boolean visible,
      boolean byTrigger) {}

  private record Group(QualifiedName table, Operation operation, boolean sideEffect) {}

  /** Counts an effect, with the statements' own targets first. */
  public static EffectSummary of(Effect effect, String digest, Predicate<QualifiedName> visible) {
    Map<Group, Integer> rows = new LinkedHashMap<>();
    Set<Group> triggered = new HashSet<>();
    for (Change change : effect.changes()) {
      Group group = new Group(change.table(), change.operation(), change.sideEffect());
      rows.merge(group, 1, Integer::sum);
      if (change.byTrigger()) {
        triggered.add(group);
      }
    }
    List<Count> counts = new ArrayList<>();
    rows.forEach(
        (group, count) ->
            counts.add(
                new Count(
                    group.table(),
                    group.operation(),
                    count,
                    group.sideEffect(),
                    visible.test(group.table()),
                    triggered.contains(group))));
    counts.sort((a, b) -> Boolean.compare(a.sideEffect(), b.sideEffect()));
    return new EffectSummary(digest, effect.rows(), List.copyOf(counts), null, 0, false);
  }
}
