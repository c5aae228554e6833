package dev.countersign.guard.analysis;

import dev.countersign.model.Row;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What an agent may not be shown of one statement's answer.
 *
 * @param output the statement's columns, with their masks
 * @param inOwnErrors whether an error in the statement itself could repeat a masked value, as one
 *     in a view's expression can
 * @param inRaisedErrors whether an error in a function or trigger that it runs could
 */
record MaskedResult(Output output, boolean inOwnErrors, boolean inRaisedErrors) {
  static final MaskedResult NONE = new MaskedResult(Output.UNKNOWN, false, false);

  /** A result's repeated column names get a suffix: id, id_2. */
  private static final Pattern SUFFIX = Pattern.compile("_\\d+$");

  /**
   * Masks go by position. They go by name if only PostgreSQL could count the columns, and if the
   * rows were recorded before a change to the schema.
   */
  List<Row> apply(List<Row> rows) {
    if (rows.isEmpty()) {
      return rows;
    }
    List<String> names = rows.get(0).columns();
    boolean aligned = !output.open() && names.size() == output.columns().size();
    if (aligned && output.mask() == Mask.NONE) {
      return rows;
    }
    Set<String> masked = new HashSet<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      String plain = SUFFIX.matcher(name).replaceFirst("");
      boolean inPlace = aligned && List.of(name, plain).contains(output.columns().get(i));
      boolean unknown =
          !output.open() && !output.columns().contains(name) && !output.columns().contains(plain);
      Mask mask = inPlace ? output.maskAt(i) : output.maskOf(name).or(output.maskOf(plain));
      if (mask != Mask.NONE || unknown) {
        masked.add(name);
      }
    }
    return rows.stream().map(row -> row.masking(masked::contains)).toList();
  }
}
