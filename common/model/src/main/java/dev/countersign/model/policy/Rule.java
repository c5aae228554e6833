package dev.countersign.model.policy;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.model.Coded;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reversibility;
import dev.countersign.model.Setting;
import dev.countersign.model.effect.Operation;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One line of an agent's policy.
 *
 * @param approvals how many people a {@code review} rule asks for
 * @param fromGroups if not empty, only people in one of these groups count
 * @param oneFromEach groups that must each be represented, by a different person
 */
@Setting.NoEmptyKeys
public record Rule(
    String name,
    When when,
    Action then,
    @Setting(value = "1", max = 100) int approvals,
    Set<String> fromGroups,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Set<String> oneFromEach,
    @Nullable Budget budget) {
  public Rule {
    // A rule that was recorded before this key existed has none.
    oneFromEach = Objects.requireNonNullElse(oneFromEach, Set.of());
  }

  /** This rule without its {@code min_rows}. */
  public Rule fromOneRow() {
    When anySize =
        new When(
            when.tables,
            when.touches,
            when.operations,
            when.columns,
            null,
            when.maxRows,
            when.everyRow,
            when.reversible);
    return new Rule(name, anySize, then, approvals, fromGroups, oneFromEach, budget);
  }

  /** What a matching rule does. */
  public enum Action implements Coded {
    APPROVE,
    REVIEW,
    DENY
  }

  /**
   * The conditions, all of which must hold. A null one is not asked.
   *
   * @param reversible the verdict that a rehearsal of the undo must give
   */
  @Setting.NoEmptyKeys
  public record When(
      @Nullable Set<QualifiedName> tables,
      @Nullable Set<QualifiedName> touches,
      @Nullable Set<Operation> operations,
      @Setting(identifier = true) @Nullable Set<String> columns,
      @Setting(min = 0, max = AgentLimits.MOST_ROWS) @Nullable Integer minRows,
      @Setting(max = AgentLimits.MOST_ROWS) @Nullable Integer maxRows,
      @Nullable String everyRow,
      @JsonInclude(JsonInclude.Include.NON_NULL) Reversibility.@Nullable Verdict reversible) {
    /** Conditions on the effect alone. */
    public When(
        @Nullable Set<QualifiedName> tables,
        @Nullable Set<QualifiedName> touches,
        @Nullable Set<Operation> operations,
        @Nullable Set<String> columns,
        @Nullable Integer minRows,
        @Nullable Integer maxRows,
        @Nullable String everyRow) {
      this(tables, touches, operations, columns, minRows, maxRows, everyRow, null);
    }
  }

  /**
   * How much a rule may approve in any window of length {@code per}.
   *
   * @param sum a numeric column such as {@code new.amount}, added exactly and without sign
   */
  @Setting.NoEmptyKeys
  public record Budget(
      @Setting(min = 0) @Nullable Long rows,
      @Nullable String sum,
      @Nullable BigDecimal max,
      Duration per) {}
}
