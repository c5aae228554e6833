package dev.countersign.sandbox;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.proposal.Masking;
import dev.countersign.model.proposal.SecretValues;
import dev.countersign.model.proposal.StatementResult;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a task's secret parameters out of what is recorded of its run. */
final class SecretExposure {
  private SecretExposure() {}

  /**
   * Refuses an effect whose rows hold a secret. A cell that the agent cannot read counts only if
   * the secret is its whole new value, so that the refusal cannot be used to search such cells.
   */
  static void refuse(SecretValues secrets, Effect effect, AgentView view) {
    if (secrets.isEmpty()) {
      return;
    }
    Map<QualifiedName, Set<String>> known = new HashMap<>();
    for (Change change : effect.changes()) {
      Row before = change.before();
      Row after = change.after();
      Set<String> readable = known.computeIfAbsent(change.table(), table -> readable(table, view));
      for (String column : change.row().columns()) {

        boolean held =
            readable.contains(column)
                && Stream.of(before, after)
                    .filter(Objects::nonNull)
                    .anyMatch(row -> secrets.occursIn(row.get(column)));
        boolean written =
            after != null && change.changed().contains(column) && secrets.isOne(after.get(column));
        if (held || written) {
          throw new Refusal(
              Reason.SECRET_EXPOSED,
              "A changed row of "
                  + EffectValidator.describe(change.table(), view)
                  + " holds a secret parameter as it is, and changed rows are recorded for good.",
              "Store a hash of it, as with crypt($1, gen_salt('bf')), or leave it out of secret_params.");
        }
      }
    }
  }

  private static Set<String> readable(QualifiedName name, AgentView view) {
    Set<String> columns = new HashSet<>();
    view.relation(name)
        .ifPresent(
            table ->
                view.columns(table).stream()
                    .filter(view.grant(table)::reads)
                    .filter(column -> !view.masks().of(table).contains(column))
                    .forEach(columns::add));
    return columns;
  }

  /** With each returned value that holds a secret replaced. */
  static List<StatementResult> mask(SecretValues secrets, List<StatementResult> results) {
    return secrets.isEmpty()
        ? results
        : results.stream().map(result -> mask(secrets, result)).toList();
  }

  private static StatementResult mask(SecretValues secrets, StatementResult result) {
    List<Row> rows = result.returning();
    return new StatementResult(
        result.rowCount(),
        rows == null ? null : rows.stream().map(row -> mask(secrets, row)).toList());
  }

  private static Row mask(SecretValues secrets, Row row) {
    Map<String, @Nullable String> cells = row.toMap();
    cells.replaceAll(
        (column, value) -> secrets.occursIn(value) || secrets.isOne(value) ? Masking.TEXT : value);
    return Row.of(cells);
  }
}
