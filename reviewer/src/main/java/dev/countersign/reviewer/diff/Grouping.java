package dev.countersign.reviewer.diff;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.text.Nouns;
import dev.countersign.reviewer.diff.Diff.Group;
import dev.countersign.reviewer.diff.Diff.Line;
import dev.countersign.reviewer.diff.Diff.Oddity;
import dev.countersign.reviewer.diff.Diff.Trend;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sums up one group of rows, column by column, and puts its odd rows first. */
final class Grouping {
  private final List<Line> lines;
  private final Columns columns;
  private final Change sample;
  private final OutlierDetector oddities;
  private final Set<String> setAtCommit = new HashSet<>();
  private final List<Trend> trends = new ArrayList<>();

  /** Stamps that are the same in every row are said once, and take no room in the grid. */
  private final Set<String> stamps = new HashSet<>();

  private Grouping(List<Line> lines, Columns columns) {
    this.lines = lines;
    this.columns = columns;
    this.sample = lines.get(0).change();
    this.oddities = new OutlierDetector(lines.size());
    setAtCommit.addAll(sample.setAtCommit());
    lines.forEach(line -> setAtCommit.retainAll(line.change().setAtCommit()));
  }

  /** The groups of one table and operation, smallest first, numbered from {@code firstNumber}. */
  static List<Group> arrange(Collection<List<Line>> kinds, Columns columns, int firstNumber) {
    List<List<Line>> bySize = kinds.stream().sorted(Comparator.comparingInt(List::size)).toList();
    List<Line> largest = bySize.get(bySize.size() - 1);
    int rows = bySize.stream().mapToInt(List::size).sum();
    List<Group> groups = new ArrayList<>();
    for (List<Line> lines : bySize) {
      Grouping grouping = new Grouping(lines, columns);
      if (largest.size() >= Math.max(OutlierDetector.FEWEST - 1, rows / 2)
          && lines.size() <= Math.max(1, rows / 20)) {
        grouping.markAllUnlike(largest);
      }
      groups.add(grouping.group(firstNumber + groups.size()));
    }
    return groups;
  }

  private void markAllUnlike(List<Line> usual) {
    List<String> usualColumns = usual.get(0).change().changed();
    Optional<String> extra =
        sample.changed().stream().filter(column -> !usualColumns.contains(column)).findFirst();
    Oddity oddity =
        new Oddity(
            extra.orElse(sample.changed().isEmpty() ? "" : sample.changed().get(0)),
            Nouns.number(usual.size())
                + " others change "
                + (extra.isPresent() ? "only " : "")
                + String.join(", ", usualColumns),
            (extra.isPresent() ? 4 : 1) / Math.sqrt(lines.size()));
    IntStream.range(0, lines.size()).forEach(row -> oddities.keep(row, oddity));
  }

  private Group group(int number) {
    List<Row> rows = lines.stream().map(line -> line.change().row()).toList();
    Row key = sample.key();
    String caption = null;
    for (String column : sample.row().columns()) {
      Series values = new Series(rows, column, columns.isAmount(column));
      // A fresh key says nothing, but a time that is set at commit keeps its distance from now.
      if (values.isMasked()
          || (setAtCommit.contains(column) && columns.kind(column) != TableShape.Kind.TIME)) {
        continue;
      }
      if (sample.operation() != Operation.UPDATE) {
        inspectWhole(column, values, key != null && key.has(column));
      } else if (sample.changed().contains(column)) {
        inspectChanged(column, values);
      } else {
        oddities.inspectContext(column, values);
        boolean names =
            columns.kind(column) == TableShape.Kind.TEXT && (key == null || !key.has(column));
        caption = caption == null && names ? column : caption;
      }
    }
    List<Line> ranked =
        IntStream.range(0, lines.size())
            .mapToObj(i -> new Line(lines.get(i).ordinal(), lines.get(i).change(), oddities.of(i)))
            .sorted(Comparator.comparingDouble(Line::score).reversed())
            .toList();
    Set<String> numeric =
        sample.changed().stream()
            .filter(column -> columns.kind(column).isNumber())
            .collect(Collectors.toSet());
    List<String> shown =
        sample.changed().stream().filter(column -> !stamps.contains(column)).toList();
    return new Group(
        number,
        shown.isEmpty() ? sample.changed() : shown,
        setAtCommit,
        caption,
        numeric,
        lines.size() > 1 ? trends : List.of(),
        ranked);
  }

  private void inspectWhole(String column, Series values, boolean isKey) {
    if (!isKey) {
      oddities.inspectValues(column, 2, values, "the value");
    }
    if (sample.operation() == Operation.INSERT) {
      oddities.inspectCharacters(column, values);
    }
    BigDecimal sum = values.sum();
    if (sum != null) {
      trends.add(
          sample.operation() == Operation.DELETE
              ? new Trend(column, null, sum, null)
              : new Trend(column, null, null, sum));
    }
  }

  private void inspectChanged(String column, Series after) {
    Series before =
        new Series(
            lines.stream().map(line -> Objects.requireNonNull(line.change().before())).toList(),
            column,
            after.isAmount());
    if (before.isMasked()) {
      return;
    }
    ChangePattern pattern =
        ChangePattern.ofUpdate(before, after)
            .filter(each -> each.count() > 1 && each.count() * 2 > lines.size())
            .orElse(null);
    boolean explained =
        pattern != null
            && (pattern.count() == lines.size()
                || oddities.mark(
                    column,
                    5,
                    i -> !pattern.followers().get(i),
                    others -> "the other " + Nouns.number(others) + " " + pattern.phrase()));
    if (!explained) {
      oddities.inspectValues(column, 2.5, after, "the new value");
      oddities.inspectMoves(column, before, after);
    }
    oddities.inspectCharacters(column, after);
    if (!setAtCommit.contains(column)) {
      oddities.inspectValues(column, 1.2, before, "the old value");
    } else if (pattern != null && pattern.count() == lines.size()) {
      stamps.add(column);
    }
    String rule =
        pattern == null
            ? null
            : (pattern.count() == lines.size() ? "all" : Nouns.number(pattern.count()))
                + " "
                + pattern.phrase();
    BigDecimal sumBefore = before.sum();
    BigDecimal sumAfter = after.sum();
    if (sumBefore != null && sumAfter != null) {
      trends.add(new Trend(column, rule, sumBefore, sumAfter));
    } else if (rule != null) {
      trends.add(new Trend(column, rule, null, null));
    }
  }
}
