package dev.countersign.guard;

import dev.countersign.rules.ColumnName;
import dev.countersign.rules.effect.Authorship;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One statement's {@link Authorship}, with what can be judged only beside the other statements.
 *
 * @param steersCall whether it could steer a writing function's argument, and not only a uuid
 * @param constants the columns that it gives a constant
 * @param skippable those of them whose constant it writes only under some condition
 * @param removesRows whether it may delete a row, such as one that an earlier statement inserted
 */
record Provenance(
    Authorship authorship,
    boolean steersCall,
    Set<ColumnName> constants,
    Set<ColumnName> skippable,
    boolean removesRows) {

  /**
   * A constant that the dry runs may never show could take a fresh value's place at commit, so it
   * counts as computed.
   */
  static Authorship together(List<Provenance> statements) {
    Authorship all =
        statements.stream()
            .map(Provenance::authorship)
            .reduce(Authorship::and)
            .orElse(Authorship.NONE);
    boolean removesRows = statements.stream().anyMatch(Provenance::removesRows);
    Map<ColumnName, Authorship.Source> assignments = new HashMap<>(all.assignments());
    for (Provenance statement : statements) {
      (removesRows ? statement.constants() : statement.skippable())
          .forEach(column -> assignments.put(column, Authorship.Source.EXPRESSION));
    }
    return new Authorship(all.targets(), assignments, all.steered());
  }
}
