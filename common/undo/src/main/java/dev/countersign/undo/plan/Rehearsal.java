package dev.countersign.undo.plan;

import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs an undo's statements on the real rows, measures them and rolls them back. */
@FunctionalInterface
public interface Rehearsal {
  /**
   * What to run.
   *
   * @param toVerify with triggers off, the effect of an earlier run of the same rounds, whose
   *     foreign keys and deferrable constraints are to be checked by query
   */
  record Script(List<Round> rounds, boolean triggersOff, @Nullable Effect toVerify) {}

  /**
   * A statement of a row-by-row round that PostgreSQL refused to the end.
   *
   * @param round its place in the script, from 0
   * @param message PostgreSQL's own; null if it may quote another tenant's row
   */
  record Failure(
      int round, List<TableWrite> statement, String sqlstate, @Nullable String message) {}

  /**
   * What a run did.
   *
   * @param rewritten the updates that left their row as it was
   * @param violations the changes that broke a constraint of {@code toVerify}, with its name
   */
  record Run(
      Effect effect,
      List<Change> rewritten,
      List<Failure> failures,
      Map<Change, String> violations) {}

  /** Empty if PostgreSQL refused a statement of the last round, which is not row by row. */
  Optional<Run> run(Script script) throws SQLException;
}
