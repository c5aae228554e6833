package dev.countersign.guard.catalog;

import dev.countersign.model.Annotation;
import dev.countersign.model.QualifiedName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which columns hold personal data. A mask covers its column under the annotated name and today's,
 * in partitions and children, and in the foreign keys and generated columns that repeat it. Where a
 * schema change has made the column impossible to follow, the mask widens.
 */
public final class AnnotatedColumns {
  /** One annotation, with every name that it goes by. No columns means the whole table. */
  public record Mark(Set<QualifiedName> tables, Set<String> columns, Annotation source) {}

  private record Layout(QualifiedName table, List<String> columns) {}

  private final Catalog catalog;
  private final List<Mark> marks = new ArrayList<>();
  private final List<Mark> exemptions = new ArrayList<>();
  private final Map<Layout, Set<String>> known = new ConcurrentHashMap<>();

  public AnnotatedColumns(List<Annotation> annotations, Catalog catalog) {
    this.catalog = catalog;
    for (Annotation annotation : annotations) {
      if (annotation.marksPersonalData()) {
        marks.add(mark(annotation));
      } else if (annotation.exempts()) {
        exemptions.add(mark(annotation));
      }
    }
  }

  /** The annotations that say {@code "pii": true}. */
  public List<Mark> marks() {
    return Collections.unmodifiableList(marks);
  }

  /** Those of a recorded row's columns that are personal data. */
  public Set<String> columns(QualifiedName table, List<String> columns) {
    return known.computeIfAbsent(
        new Layout(table, columns), layout -> find(layout, new HashSet<>()));
  }

  /** The same for a table as it is today. */
  public Set<String> columns(Relation table) {
    return columns(table.name(), table.columnNames());
  }

  /** Whether the operator has annotated this column with {@code "pii": false}. */
  public boolean isExempt(QualifiedName table, String column) {
    return exemptions.stream()
        .anyMatch(
            each -> each.tables().contains(table) && column.equals(each.source().columnNow()));
  }

  /** The annotated objects that have been dropped, whose masks have therefore widened. */
  public List<String> lost() {
    return marks.stream()
        .map(Mark::source)
        .filter(each -> each.objectNow().isEmpty())
        .map(Annotation::object)
        .toList();
  }

  private Set<String> find(Layout layout, Set<QualifiedName> visited) {
    Set<String> found = new HashSet<>();
    Optional<Relation> relation = catalog.relation(layout.table());
    for (Mark mark : marks) {
      if (mark.tables().contains(layout.table())
          || (relation.isEmpty() && resembles(layout, mark.source()))) {
        found.addAll(inOwnTable(mark, layout));
      } else if (mark.source().tableNow() == null || relation.isEmpty()) {
        // One of the two tables is gone, so they may have been the same: go by the columns' names.
        boolean alike =
            mark.columns().isEmpty() && layout.columns().containsAll(mark.source().siblings());
        found.addAll(alike ? layout.columns() : mark.columns());
      }
    }
    if (relation.isPresent() && visited.add(layout.table())) {
      for (Relation.ForeignKey key : relation.get().foreignKeys()) {
        Set<String> referenced =
            catalog
                .relation(key.target())
                .map(target -> find(new Layout(target.name(), target.columnNames()), visited))
                .orElse(Set.of());
        IntStream.range(0, key.columns().size())
            .filter(i -> referenced.contains(key.targetColumns().get(i)))
            .forEach(i -> found.add(key.columns().get(i)));
      }
    }
    found.retainAll(layout.columns());
    return found;
  }

  /** A recorded table that no longer exists may have been the annotated one, under a third name. */
  private static boolean resembles(Layout layout, Annotation annotation) {
    return 2 * annotation.siblings().stream().filter(layout.columns()::contains).count()
        >= annotation.siblings().size();
  }

  private Set<String> inOwnTable(Mark mark, Layout layout) {
    Set<String> found = new HashSet<>(layout.columns());
    if (mark.columns().isEmpty()) {
      exemptions.stream()
          .filter(exemption -> exemption.tables().contains(layout.table()))
          .forEach(exemption -> found.remove(exemption.source().columnNow()));
    } else if (Collections.disjoint(found, mark.columns())) {
      // The column went by a third name, or was dropped: any column added since may hold its data.
      mark.source().siblings().forEach(found::remove);
    } else {
      found.retainAll(mark.columns());
    }
    found.addAll(mark.source().derived());
    return found;
  }

  private Mark mark(Annotation annotation) {
    Set<QualifiedName> tables =
        Stream.of(annotation.table(), annotation.tableNow())
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    for (QualifiedName table : List.copyOf(tables)) {
      catalog
          .relation(table)
          .ifPresent(
              relation -> {
                tables.add(relation.root());
                catalog.family(relation).forEach(member -> tables.add(member.name()));
              });
    }
    Set<String> columns =
        Stream.of(annotation.column(), annotation.columnNow())
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    return new Mark(tables, columns, annotation);
  }
}
