package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.guard.errors.ErrorExplainer;
import dev.countersign.model.ColumnName;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import dev.countersign.model.UndoConflict;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says why an undo cannot go ahead. The sentences are for the agent too, so they hold no value and
 * no hidden name. Keys and PostgreSQL's own words go in the conflicts, which only reviewers get.
 */
final class UndoRefusals {
  private static final int MOST_LISTED = 100;
  private static final int MOST_SUMMED = 5;
  private static final String WAYS_ON =
      "Nothing was changed. To leave those rows and undo the rest, ask again with \"conflicts\": \"skip\". If a trigger is in the way, ask with \"triggers\": \"off\".";

  /** Cancelled or timed out, lock not available, deadlock, and serialization failure. */
  private static final Set<String> PASSING = Set.of("57014", "55P03", "40P01", "40001");

  private UndoRefusals() {}

  static Refusal of(List<UndoConflict> conflicts, AgentView view) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    conflicts.forEach(conflict -> counts.merge(describe(conflict, view), 1, Integer::sum));
    String summary =
        counts.entrySet().stream()
            .limit(MOST_SUMMED)
            .map(
                each ->
                    each.getKey()
                        + (each.getValue() == 1
                            ? ""
                            : String.format(Locale.ROOT, " (%,d rows)", each.getValue())))
            .collect(
                Collectors.joining("; ", "", counts.size() > MOST_SUMMED ? "; and more." : "."));
    Problem problem =
        Problem.of(Reason.UNDO_CONFLICT, "The rows cannot be put back exactly. " + summary, WAYS_ON)
            .withConflicts(conflicts.stream().limit(MOST_LISTED).toList());
    return new Refusal(
        conflicts.stream()
            .flatMap(conflict -> Stream.ofNullable(conflict.sqlstate()))
            .findFirst()
            .map(problem::withSqlstate)
            .orElse(problem));
  }

  private static String describe(UndoConflict conflict, AgentView view) {
    QualifiedName table = conflict.table();
    if (table == null || !view.canSee(table)) {
      return (table == null
              ? "For the undo as a whole: "
              : "In a table that the agent cannot see: ")
          + conflict.reason();
    }
    String columns =
        conflict.columns().stream()
            .filter(column -> view.canSee(new ColumnName(table, column)))
            .map(Sql::identifier)
            .collect(Collectors.joining(", "));
    return "In "
        + table
        + (columns.isEmpty() ? "" : " (" + columns + ")")
        + ": "
        + conflict.reason();
  }

  static Refusal of(DatabaseError error, AgentView view) {
    String state = error.sqlstate();
    String condition = ErrorExplainer.condition(state);
    if (PASSING.contains(state)) {
      return new Refusal(
          Problem.ofCondition(
              condition,
              state,
              "The undo could not finish: " + condition + ".",
              "Ask for it again when the rows are less busy, or undo fewer proposals at once."));
    }
    QualifiedName table =
        error.schema() != null && error.table() != null
            ? new QualifiedName(error.schema(), error.table())
            : null;
    UndoConflict refused =
        new UndoConflict(UndoConflict.Kind.REFUSED, table, null, List.of())
            .refusedWith(state, error.crossedTenants() ? null : error.message());
    return of(List.of(refused), view);
  }

  static Refusal collision(QualifiedName table, String constraint, AgentView view) {
    return of(
        List.of(
            UndoConflict.ofTable(UndoConflict.Kind.REFUSED, table, List.of())
                .refusedWith(
                    "23505", "it would break the constraint " + Sql.identifier(constraint))),
        view);
  }

  static Refusal alreadyUndone(UUID original, UUID undo) {
    return new Refusal(
        Reason.UNDO_CONFLICT,
        "Proposal " + original + " has already been undone, by " + undo + ".",
        "To make the change again, undo " + undo + ".");
  }

  static Refusal schemaChange() {
    return new Refusal(
        Reason.UNDO_CONFLICT,
        "A schema change cannot be undone, since only changes to rows are recorded.",
        "Propose the reverse schema change, or ask a person to make it.");
  }

  static Refusal nothingToDo() {
    return new Refusal(
        Reason.NO_EFFECT,
        "There is nothing to put back: the changes cancel out, are only to what triggers keep, or were all skipped.",
        "Nothing needs to be done.");
  }

  static Refusal tooLarge() {
    return new Refusal(
        Reason.ROW_LIMIT_EXCEEDED,
        "The rows to put back add up to more than 64 MiB.",
        "Undo it in shorter ranges, the latest first.");
  }
}
