package dev.countersign.reviewer.masking;

import dev.countersign.guard.catalog.AnnotatedColumns;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Annotation;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.text.PersonalKind;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** What the reviewer needs to know of the annotations, on top of {@link AnnotatedColumns}. */
public final class Masks implements PersonalColumns {
  private final List<Annotation> annotations;
  private final Catalog catalog;
  private final AnnotatedColumns annotated;
  private final Set<String> columnNames = new HashSet<>();
  private final Set<String> tableNames = new HashSet<>();
  private final Set<String> opaqueNames = new HashSet<>();
  private final Set<PersonalKind> kinds = EnumSet.noneOf(PersonalKind.class);

  public Masks(List<Annotation> annotations, Catalog catalog) {
    this.annotations = annotations;
    this.catalog = catalog;
    annotated = new AnnotatedColumns(annotations, catalog);
    for (AnnotatedColumns.Mark mark : annotated.marks()) {
      mark.columns().forEach(column -> columnNames.add(fold(column)));
      addKinds(mark.source());
      mark.tables().forEach(table -> tableNames.add(fold(table.name())));
      if (mark.columns().isEmpty() || mark.source().objectNow().isEmpty()) {
        mark.tables().forEach(table -> opaqueNames.add(fold(table.name())));
      }
    }
    for (Relation relation : catalog.relations()) {
      if (catalog.reach(relation).stream().anyMatch(each -> !annotated.columns(each).isEmpty())) {
        tableNames.add(fold(relation.name().name()));
        if (relation.isView()
            || !annotated.columns(relation).stream().allMatch(this::isColumnName)) {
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
    return annotated.columns(table, columns);
  }

  /** The annotated objects that have been dropped, whose masks have therefore widened. */
  public List<String> lost() {
    return annotated.lost();
  }

  @Override
  public Set<PersonalKind> kinds() {
    return kinds;
  }

  @Override
  public boolean isExempt(QualifiedName table, String column) {
    return annotated.isExempt(table, column);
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

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
