package dev.countersign.reviewer.masking;

import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.text.PersonalKind;
import dev.countersign.store.review.Annotation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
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
public final class Masks implements PersonalColumns {
  /** One annotation, with every name that it goes by. No columns means the whole table. */
  private record Mark(Set<QualifiedName> tables, Set<String> columns, Annotation source) {}

  private record Layout(QualifiedName table, List<String> columns) {}

  private final List<Annotation> annotations;
  private final Catalog catalog;
  private final List<Mark> marks = new ArrayList<>();
  private final List<Mark> exemptions = new ArrayList<>();
  private final Map<Layout, Set<String>> known = new ConcurrentHashMap<>();
  private final Set<String> columnNames = new HashSet<>();
  private final Set<String> tableNames = new HashSet<>();
  private final Set<String> opaqueNames = new HashSet<>();
  private final Set<PersonalKind> kinds = EnumSet.noneOf(PersonalKind.class);

  public Masks(List<Annotation> annotations, Catalog catalog) {
    this.annotations = annotations;
    this.catalog = catalog;
    for (Annotation annotation : annotations) {
      if (annotation.marksPersonalData()) {
        marks.add(mark(annotation));
      } else if (annotation.exempts()) {
        exemptions.add(mark(annotation));
      }
    }
    for (Mark mark : marks) {
      mark.columns().forEach(column -> columnNames.add(fold(column)));
      addKinds(mark.source());
      mark.tables().forEach(table -> tableNames.add(fold(table.name())));
      if (mark.columns().isEmpty() || mark.source().objectNow().isEmpty()) {
        mark.tables().forEach(table -> opaqueNames.add(fold(table.name())));
      }
    }
    for (Relation relation : catalog.relations()) {
      if (catalog.reach(relation).stream()
          .anyMatch(each -> !columns(each.name(), columnsOf(each)).isEmpty())) {
        tableNames.add(fold(relation.name().name()));
        if (relation.isView()
            || !columns(relation.name(), columnsOf(relation)).stream()
                .allMatch(this::isColumnName)) {
          opaqueNames.add(fold(relation.name().name()));
        }
      }
    }
  }

  boolean isFor(List<Annotation> otherAnnotations, Catalog otherCatalog) {
    return annotations.equals(otherAnnotations) && catalog.version().equals(otherCatalog.version());
  }

  @Override
  public Set<String> columns(QualifiedName table, List<String> columns) {
    return known.computeIfAbsent(
        new Layout(table, columns), layout -> find(layout, new HashSet<>()));
  }

  /** The annotated objects that have been dropped, whose masks have therefore widened. */
  public List<String> lost() {
    return marks.stream()
        .map(Mark::source)
        .filter(each -> each.objectNow().isEmpty())
        .map(Annotation::object)
        .toList();
  }

  @Override
  public Set<PersonalKind> kinds() {
    return kinds;
  }

  @Override
  public boolean isExempt(QualifiedName table, String column) {
    return exemptions.stream()
        .anyMatch(
            each -> each.tables().contains(table) && column.equals(each.source().columnNow()));
  }

  @Override
  public boolean isColumnName(String name) {
    return columnNames.contains(fold(name));
  }

  @Override
  public boolean isTableName(String name) {
    return tableNames.contains(fold(name));
  }

  @Override
  public boolean isOpaqueName(String name) {
    return opaqueNames.contains(fold(name));
  }

  /** A column that has been dropped is taken to have held text. */
  private void addKinds(Annotation annotation) {
    Optional<TableShape> table =
        Optional.ofNullable(annotation.tableNow()).flatMap(catalog::relation).map(Relation::shape);
    List<String> names =
        annotation.column() == null
            ? annotation.siblings()
            : List.of(Objects.requireNonNullElse(annotation.columnNow(), annotation.column()));
    for (String name : names) {
      if (!isExempt(annotation.table(), name)) {
        String type =
            table.flatMap(shape -> shape.column(name)).map(TableShape.Column::type).orElse("text");
        kinds.addAll(PersonalKind.heldIn(name, type));
      }
    }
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
                .map(target -> find(new Layout(target.name(), columnsOf(target)), visited))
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

  private static List<String> columnsOf(Relation relation) {
    return relation.attributes().stream().map(Relation.Attribute::name).toList();
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
