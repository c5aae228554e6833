package dev.countersign.model.highlight;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of an effect that are unlike the rest. Each row is described by traits, such as
 * its table, a value, or the step by which a number moves. Every trait is scored by {@link
 * Surprise}, and a row ranks by its most surprising one.
 */
public final class Highlights {
  private record Place(QualifiedName table, Operation operation) {}

  private record Reference(QualifiedName table, @Nullable String key) {}

  private final List<Change> changes;
  private final Function<QualifiedName, ColumnRoles> rolesOf;
  private final Scores scores;

  private Highlights(List<Change> changes, Function<QualifiedName, ColumnRoles> rolesOf) {
    Map<QualifiedName, ColumnRoles> known = new HashMap<>();
    this.changes = changes;
    this.rolesOf = table -> known.computeIfAbsent(table, rolesOf);
    this.scores = new Scores(changes);
  }

  /**
   * Most unusual first. Erased rows and masked cells take no part, so pass changes that are masked
   * already.
   */
  public static List<Highlight> of(
      List<Change> changes, Function<QualifiedName, ColumnRoles> rolesOf) {
    int[] readable =
        IntStream.range(0, changes.size()).filter(i -> !changes.get(i).isErased()).toArray();
    return rank(Arrays.stream(readable).mapToObj(changes::get).toList(), rolesOf).stream()
        .map(
            each ->
                new Highlight(readable[each.ordinal()], each.column(), each.reason(), each.score()))
        .toList();
  }

  private static List<Highlight> rank(
      List<Change> changes, Function<QualifiedName, ColumnRoles> rolesOf) {
    Highlights highlights = new Highlights(changes, rolesOf);
    IntStream.range(0, changes.size())
        .boxed()
        .collect(Collectors.groupingBy(highlights::place))
        .values()
        .forEach(rows -> highlights.scoreRows(rows.stream().mapToInt(i -> i).toArray()));
    highlights.scorePlaces();
    return highlights.scores.ranked();
  }

  private Place place(int ordinal) {
    return new Place(changes.get(ordinal).table(), changes.get(ordinal).operation());
  }

  /** Scores the rows of one table and operation against each other. */
  private void scoreRows(int[] ordinals) {
    Change sample = changes.get(ordinals[0]);
    ColumnRoles roles = rolesOf.apply(sample.table());
    List<Field> contents = new ArrayList<>();
    for (String column : sample.row().columns()) {
      Field field = Field.of(changes, ordinals, column, roles.type(column));
      boolean isKey = roles.shape().key().contains(column);
      boolean setAtCommit =
          Arrays.stream(ordinals).anyMatch(i -> changes.get(i).setAtCommit().contains(column));
      List<Field> parts =
          roles.kind(column) == TableShape.Kind.JSON ? field.inside() : List.of(field);
      for (Field part : parts) {
        new FieldTraits(part, sample.operation(), scores).score(setAtCommit);
      }
      if (!setAtCommit && !(isKey && roles.shape().key().size() == 1)) {
        contents.add(field);
      }
    }
    if (sample.operation() == Operation.INSERT
        && contents.stream().allMatch(field -> field.size() == ordinals.length)) {
      scores.add(
          ordinals,
          null,
          Scores.Role.VALUE,
          Duplicates.ofRows(contents.stream().map(Field::values).toList(), ordinals.length),
          (i, others) -> "another new row has the same values");
    }
  }

  /**
   * Scores the table and operation. A row that many others refer to, as lines do to their order, is
   * no stray. Direct changes are compared among themselves, since one may have any number of side
   * effects.
   */
  private void scorePlaces() {
    Map<Reference, Integer> references = new HashMap<>();
    for (Change change : changes) {
      rolesOf
          .apply(change.table())
          .references()
          .forEach(
              (column, table) -> {
                if (change.row().has(column)) {
                  references.merge(new Reference(table, change.row().get(column)), 1, Integer::sum);
                }
              });
    }
    for (boolean sideEffects : new boolean[] {false, true}) {
      int[] ordinals =
          IntStream.range(0, changes.size())
              .filter(i -> sideEffects || !changes.get(i).sideEffect())
              .toArray();
      double[] bits = Surprise.ofLabels(Arrays.stream(ordinals).mapToObj(this::place).toList());
      for (int i = 0; i < bits.length; i++) {
        Change change = changes.get(ordinals[i]);
        Row key = change.key();
        int referrers =
            key == null ? 0 : references.getOrDefault(new Reference(change.table(), key.get(0)), 0);
        if (change.sideEffect() != sideEffects || 10 * referrers >= changes.size()) {
          bits[i] = 0;
        }
      }
      scores.add(
          ordinals,
          null,
          sideEffects ? Scores.Role.FORM : Scores.Role.VALUE,
          bits,
          (i, others) ->
              "it is %sd in %s, unlike the other %s rows"
                  .formatted(
                      place(ordinals[i]).operation().code().replaceFirst("e?$", "e"),
                      place(ordinals[i]).table(),
                      others));
    }
  }
}
