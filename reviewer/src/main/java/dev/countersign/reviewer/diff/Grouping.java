package dev.countersign.reviewer.diff;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.highlight.ChangePattern;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.highlight.Series;
import dev.countersign.model.text.Nouns;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sums up one group of rows, column by column, and puts its highlighted rows first. */
final class Grouping {
  private final List<Diff.Line> lines;
  private final ColumnRoles roles;
  private final Change sample;
  private final Set<String> setAtCommit;
  private final List<Diff.Trend> trends = new ArrayList<>();

  /** Timestamps that are the same in every row are said once, and take no room in the grid. */
  private final Set<String> stamps = new HashSet<>();

  private Grouping(List<Diff.Line> lines, ColumnRoles roles) {
    this.lines = lines;
    this.roles = roles;
    this.sample = lines.get(0).change();
    this.setAtCommit = new HashSet<>(sample.setAtCommit());
    lines.forEach(line -> setAtCommit.retainAll(line.change().setAtCommit()));
  }

  /** The groups of one table and operation, smallest first, numbered from {@code firstNumber}. */
  static List<Diff.Group> arrange(
      Collection<List<Diff.Line>> kinds, ColumnRoles roles, int firstNumber) {
    List<Diff.Group> groups = new ArrayList<>();
    for (List<Diff.Line> lines :
        kinds.stream().sorted(Comparator.comparingInt(List::size)).toList()) {
      groups.add(new Grouping(lines, roles).group(firstNumber + groups.size()));
    }
    return groups;
  }

  private Diff.Group group(int number) {
    for (String column : sample.changed()) {
      // A fresh key says nothing, but a time that is set at commit keeps its distance from now.
      if (lines.size() > 1
          && lines.stream().noneMatch(line -> line.change().isErased())
          && (!setAtCommit.contains(column) || roles.kind(column) == TableShape.Kind.TIME)) {
        sumUp(column);
      }
    }
    List<String> shown =
        sample.changed().stream().filter(column -> !stamps.contains(column)).toList();
    return new Diff.Group(
        number,
        shown.isEmpty() ? sample.changed() : shown,
        setAtCommit,
        caption(),
        sample.changed().stream()
            .filter(column -> roles.kind(column).isNumber())
            .collect(Collectors.toSet()),
        trends,
        lines.stream().sorted(Comparator.comparingDouble(Diff.Line::score).reversed()).toList());
  }

  /** The first text column that does not change, is no key, and can be read in every row. */
  private @Nullable String caption() {
    return sample.row().columns().stream()
        .filter(column -> roles.kind(column) == TableShape.Kind.TEXT)
        .filter(
            column -> !sample.changed().contains(column) && !roles.shape().key().contains(column))
        .filter(column -> lines.stream().allMatch(line -> line.change().row().has(column)))
        .filter(column -> !series(Change::row, column).isMasked())
        .findFirst()
        .orElse(null);
  }

  private void sumUp(String column) {
    Series after = sample.after() == null ? null : series(Change::after, column);
    Series before = sample.before() == null ? null : series(Change::before, column);
    if ((after != null && after.isMasked()) || (before != null && before.isMasked())) {
      return;
    }
    BigDecimal sumBefore = before == null ? null : before.sum();
    BigDecimal sumAfter = after == null ? null : after.sum();
    String rule = null;
    if (before != null && after != null) {
      rule = ChangePattern.of(before, after).map(pattern -> describe(column, pattern)).orElse(null);
      if (sumBefore == null || sumAfter == null) {
        sumBefore = null;
        sumAfter = null;
      }
    }
    if (rule != null || sumBefore != null || sumAfter != null) {
      trends.add(new Diff.Trend(column, rule, sumBefore, sumAfter));
    }
  }

  private String describe(String column, ChangePattern pattern) {
    boolean all = pattern.count() == lines.size();
    if (all && setAtCommit.contains(column)) {
      stamps.add(column);
    }
    return (all ? "all" : Nouns.number(pattern.count())) + " " + pattern.phrase();
  }

  private Series series(Function<Change, @Nullable Row> side, String column) {
    return Series.of(
        lines.stream().map(line -> Objects.requireNonNull(side.apply(line.change()))).toList(),
        column,
        roles.type(column));
  }
}
