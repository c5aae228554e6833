package dev.countersign.model.effect;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What the agent's own SQL says about where values come from. It decides which cells that differ
 * between runs may be left to the database, and which the agent could steer after approval.
 *
 * <p>Tables are the ones that hold rows: a view stands for the table that it writes to, and a
 * partition for its root.
 *
 * @param targets the tables that a statement names as its target
 * @param assignments the columns that a statement gives a value other than DEFAULT
 * @param steered whether a computed, varying value could reach a column that no statement names:
 *     through a writing function's argument, or as a uuid that a trigger copies
 */
public record Authorship(
    Set<QualifiedName> targets, Map<ColumnName, Source> assignments, boolean steered) {

  public static final Authorship NONE = new Authorship(Set.of(), Map.of(), false);

  /** How a statement computes a value, from least to most freedom for the agent. */
  public enum Source {
    /** A literal or a parameter, perhaps with a cast. */
    CONSTANT,
    EXPRESSION;

    public Source or(Source other) {
      return compareTo(other) >= 0 ? this : other;
    }
  }

  /** The authorship of this statement and another, run together. */
  public Authorship and(Authorship other) {
    Set<QualifiedName> allTargets = new HashSet<>(targets);
    allTargets.addAll(other.targets);
    Map<ColumnName, Source> allAssignments = new HashMap<>(assignments);
    other.assignments.forEach((column, source) -> allAssignments.merge(column, source, Source::or));
    return new Authorship(allTargets, allAssignments, steered || other.steered);
  }
}
