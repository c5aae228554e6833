package dev.countersign.audit.erasure;

import dev.countersign.model.Annotation;
import dev.countersign.model.QualifiedName;
import dev.countersign.platform.settings.PrivacySettings;
import dev.countersign.store.review.Annotations;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The columns that are annotated as personal data, under their first names and today's. */
public record PersonalColumnNames(List<Annotation> annotations) {
  /** Whether new records go on the log in the erasable form. */
  public static boolean isErasable(Connection connection, PrivacySettings privacy)
      throws SQLException {
    return privacy.isErasable(
        Annotations.load(connection).stream().anyMatch(Annotation::marksPersonalData));
  }

  /** Takes every name of one table: its own, an earlier one, and those of its partitions. */
  boolean isPersonal(Set<QualifiedName> table, String column) {
    return on(table, column, Annotation::marksPersonalData)
        || (on(table, null, Annotation::marksPersonalData)
            && !on(table, column, Annotation::exempts));
  }

  private boolean on(
      Set<QualifiedName> table, @Nullable String column, Predicate<Annotation> says) {
    return annotations.stream()
        .filter(says)
        .anyMatch(
            each ->
                table.stream()
                    .anyMatch(
                        name ->
                            each.isOn(name, column)
                                || (column != null
                                    && each.derived().contains(column)
                                    && each.isOn(name, each.column()))));
  }
}
