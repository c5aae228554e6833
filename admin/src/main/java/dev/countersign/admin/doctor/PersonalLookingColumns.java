package dev.countersign.admin.doctor;

import dev.countersign.admin.Finding;
import dev.countersign.guard.catalog.AnnotatedColumns;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Annotation;
import dev.countersign.model.ColumnName;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Finds, by their names, the columns that look like personal data and are not annotated. */
final class PersonalLookingColumns {
  /**
   * Each is matched against the end of a name in snake case, so {@code email_sent_at} is not one.
   */
  private static final Pattern PERSONAL =
      Pattern.compile(
          "(?:^|_)(?:e_?mail|(?:tele|cell)?phone|mobile|fax|msisdn"
              + "|(?:first|middle|last|full|given|family|maiden|sur)_?name"
              + "|birth_?(?:day|date)|date_of_birth|dob"
              + "|addr(?:ess)?(?:_line)?|street|zip(?:_?code)?|post(?:al)?_?code|ip"
              + "|ssn|iban|passport|(?:national|tax)_id|social_security|card_(?:number|no))"
              + "(?:e?s|_?number|_no|_?\\d)?$");

  /** In such a table a plain {@code name} is a person's. */
  private static final Pattern OF_PEOPLE =
      Pattern.compile(
          "(?:^|_)(?:(?:customer|client|contact|employee|member|patient|person|student|user)s?|people|staff)$");

  private PersonalLookingColumns() {}

  static List<Finding> find(Catalog catalog, List<Annotation> annotations) {
    AnnotatedColumns annotated = new AnnotatedColumns(annotations, catalog);
    List<Finding> found = new ArrayList<>();
    for (Relation table : catalog.relations()) {
      if (table.isView()
          || !table.root().equals(table.name())
          || catalog.contents().extensionTables().contains(table.oid())) {
        continue;
      }
      for (TableShape.Column column : table.shape().columns()) {
        if (looksPersonal(table.name().name(), column)
            && !annotated.columns(table).contains(column.name())
            && !annotated.isExempt(table.name(), column.name())) {
          found.add(finding(new ColumnName(table.name(), column.name()).toString()));
        }
      }
    }
    return found;
  }

  static boolean looksPersonal(String table, TableShape.Column column) {
    String name = snakeCase(column.name());
    return column.kind() != TableShape.Kind.BOOLEAN
        && (PERSONAL.matcher(name).find()
            || (name.equals("name") && OF_PEOPLE.matcher(snakeCase(table)).find()));
  }

  private static Finding finding(String column) {
    String argument = column.matches("[\\w.]+") ? column : "'" + column.replace("'", "'\\''") + "'";
    return Finding.warning(
            "personal_data", column + " looks like personal data, and agents are shown its values.")
        .mend(
            "If it is not, annotate it with {\"pii\": false}. To mask it, run",
            "countersign annotate " + argument + " '{\"pii\": true}'");
  }

  private static String snakeCase(String name) {
    return name.replaceAll("(?<=\\p{Ll})(?=\\p{Lu})|[\\s-]+", "_").toLowerCase(Locale.ROOT);
  }
}
