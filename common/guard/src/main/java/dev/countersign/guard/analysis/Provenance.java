package dev.countersign.guard.analysis;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Authorship;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One statement's {@link Authorship}, with what can be judged only beside the other statements.
 *
 * @param steersCall whether it could steer a writing function's argument, and not only a uuid
 * @param constants the columns that it gives a constant other than NULL
 * @param skippable those of them whose constant it writes only under some condition
 * @param unique those of them in which no two rows can hold one value
 */
record Provenance(
    Authorship authorship,
    boolean steersCall,
    Set<ColumnName> constants,
    Set<ColumnName> skippable,
    Set<ColumnName> unique,
    Erasures erasures) {

  /**
   * How a statement could keep a constant out of the net effect.
   *
   * @param deleted the tables that it deletes from, cascades included
   * @param updated the columns that it overwrites, cascades included
   */
  record Erasures(Set<QualifiedName> deleted, Set<ColumnName> updated, boolean callsWriter) {
    /**
     * A DELETE's triggers may delete from any table. Run before the constant is written, that can
     * only cancel it against an old row with the same value, beside which a unique one would fail.
     */
    boolean mayHide(ColumnName column, boolean uniqueAndLater) {
      return callsWriter
          || updated.contains(column)
          || (uniqueAndLater ? deleted.contains(column.table()) : !deleted.isEmpty());
    }
  }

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
    Map<ColumnName, Authorship.Source> assignments = new HashMap<>(all.assignments());
    for (int i = 0; i < statements.size(); i++) {
      for (ColumnName column : statements.get(i).constants()) {
        if (assignments.get(column) != Authorship.Source.EXPRESSION
            && mayGoUnseen(column, i, statements)) {
          assignments.put(column, Authorship.Source.EXPRESSION);
        }
      }
    }
    return new Authorship(all.targets(), assignments, all.steered());
  }

  private static boolean mayGoUnseen(ColumnName column, int writer, List<Provenance> statements) {
    boolean unique = statements.get(writer).unique().contains(column);
    for (int i = 0; i < statements.size(); i++) {
      if (statements.get(i).erasures().mayHide(column, unique && writer > i)) {
        return true;
      }
    }
    return statements.get(writer).skippable().contains(column);
  }
}
