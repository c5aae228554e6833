package dev.countersign.model.policy;

import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.TableShape;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The column that a budget adds up, in the new rows or in the old ones. */
public record BudgetSum(boolean ofNew, String column) {
  private static final Pattern FORM =
      Pattern.compile("(new|old)(?:\\.([\\p{L}_][\\p{L}\\p{N}_]*)|\\[(['\"])(.+)\\3])");

  public static BudgetSum parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw new IllegalArgumentException(
          "a budget's sum names one column, as new.amount, old.amount or new['Unit Price']");
    }
    return new BudgetSum(
        form.group(1).equals("new"), form.group(2) != null ? form.group(2) : form.group(4));
  }

  /**
   * The exact sum, without sign; empty if any row has no number there. A side effect's row in a
   * table without the column, such as a history trigger writes, adds nothing.
   */
  public Optional<BigDecimal> over(Effect effect) {
    BigDecimal total = null;
    for (Change change : effect.changes()) {
      Optional<TableShape.Column> shape = effect.shape(change.table()).column(column);
      if (shape.isEmpty() && change.sideEffect()) {
        continue;
      }
      Row row = ofNew ? change.after() : change.before();
      String text = row != null && row.has(column) ? row.get(column) : null;
      if (text == null || shape.isEmpty() || !shape.get().kind().isNumber()) {
        return Optional.empty();
      }
      try {
        BigDecimal amount = new BigDecimal(text).abs();
        total = total == null ? amount : total.add(amount);
      } catch (NumberFormatException notFinite) {
        return Optional.empty();
      }
    }
    return Optional.ofNullable(total);
  }
}
