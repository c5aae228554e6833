package dev.countersign.reviewer.masking;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.text.PersonalKind;
import java.util.List;
import java.util.Set;

/** What masking needs to know of the annotations. Names are compared without case. */
interface PersonalColumns {
  /** Those of a recorded row's columns that are personal data. */
  Set<String> columns(QualifiedName table, List<String> columns);

  /** Whether the operator has annotated this column with {@code "pii": false}. */
  boolean isExempt(QualifiedName table, String column);

  /** Whether any annotated column has this name. */
  boolean isColumnName(String name);

  /** Whether a table or view of this name, in any schema, has personal data in it. */
  boolean isTableName(String name);

  /** Whether SQL on this relation can reach personal data without naming an annotated column. */
  boolean isOpaqueName(String name);

  /** The kinds of value that the annotated columns may hold. */
  Set<PersonalKind> kinds();
}
