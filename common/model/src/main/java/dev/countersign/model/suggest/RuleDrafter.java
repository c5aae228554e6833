package dev.countersign.model.suggest;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.highlight.Highlights;
import dev.countersign.model.highlight.Series;
import dev.countersign.model.policy.BudgetSum;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Rules;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Drafts approve rules for one agent from what people approved and declined. A draft covers one
 * shape of effect, within the bounds that were seen, and is then held against every declined effect
 * by the same code that would apply it.
 */
public final class RuleDrafter {
  /** Fewer approvals than this are no habit. */
  private static final int FEWEST_APPROVALS = 5;

  private static final Duration BUDGET_PERIOD = Duration.ofHours(24);

  /** An effect that a person decided. */
  public record Example(Instant at, Effect effect) {}

  /**
   * A rule to paste.
   *
   * @param reviewsSaved how many of the approvals it would have made
   * @param unbounded the changed columns on which it puts no bound
   */
  public record Draft(Rule rule, int reviewsSaved, List<String> unbounded) {}

  private final Function<QualifiedName, ColumnRoles> rolesOf;
  private final BiPredicate<QualifiedName, String> personal;
  private final List<Effect> declined;

  public RuleDrafter(
      Function<QualifiedName, ColumnRoles> rolesOf,
      BiPredicate<QualifiedName, String> personal,
      List<Effect> declined) {
    this.rolesOf = rolesOf;
    this.personal = personal;
    this.declined = declined;
  }

  /** At most one for each shape of effect. No draft has one of the {@code takenNames}. */
  public List<Draft> draft(List<Example> approved, Set<String> takenNames) {
    Map<Set<RowKind>, List<Example>> shapes = new LinkedHashMap<>();
    for (Example example : approved) {
      Set<RowKind> shape =
          example.effect().changes().stream().map(RowKind::of).collect(Collectors.toSet());
      shapes.computeIfAbsent(shape, any -> new ArrayList<>()).add(example);
    }
    Set<String> names = new HashSet<>(takenNames);
    List<Draft> drafts = new ArrayList<>();
    for (List<Example> alike : shapes.values()) {
      String name = name(alike.get(0), names);
      draftOne(name, alike)
          .ifPresent(
              draft -> {
                drafts.add(draft);
                names.add(name);
              });
    }
    return drafts;
  }

  /** Narrows the examples until no declined effect fits, but never to less than half of them. */
  private Optional<Draft> draftOne(String name, List<Example> alike) {
    List<Example> kept = withoutUnusual(alike);
    while (kept.size() >= Math.max(FEWEST_APPROVALS, alike.size() / 2)) {
      List<String> unbounded = new ArrayList<>();
      Rule rule = rule(name, kept, unbounded).orElse(null);
      if (rule == null) {
        break;
      }
      Optional<Effect> offending =
          declined.stream().filter(each -> Rules.fits(rule, each)).findFirst();
      if (offending.isEmpty()) {
        int saved = (int) kept.stream().filter(each -> Rules.fits(rule, each.effect())).count();
        return Optional.of(new Draft(rule, saved, unbounded))
            .filter(any -> saved >= FEWEST_APPROVALS);
      }
      kept = besides(offending.get(), kept);
    }
    return Optional.empty();
  }

  /** One refund of 9,000 that a person approved is no reason to approve the next. */
  private List<Example> withoutUnusual(List<Example> examples) {
    List<Change> rows = new ArrayList<>();
    List<Integer> owners = new ArrayList<>();
    for (int i = 0; i < examples.size(); i++) {
      rows.addAll(examples.get(i).effect().changes());
      owners.addAll(Collections.nCopies(examples.get(i).effect().rows(), i));
    }
    Set<Integer> unusual =
        Highlights.of(rows, rolesOf).stream()
            .map(each -> owners.get(each.ordinal()))
            .collect(Collectors.toSet());
    return IntStream.range(0, examples.size())
        .filter(i -> !unusual.contains(i))
        .mapToObj(examples::get)
        .toList();
  }

  /** The most examples that lie wholly to one side of the declined effect in some measure. */
  private List<Example> besides(Effect offending, List<Example> examples) {
    List<Map<String, DoubleSummaryStatistics>> measured =
        examples.stream().map(each -> measures(each.effect())).toList();
    List<Example> best = List.of();
    for (Map.Entry<String, DoubleSummaryStatistics> limit : measures(offending).entrySet()) {
      for (boolean below : new boolean[] {true, false}) {
        List<Example> side = new ArrayList<>();
        for (int i = 0; i < examples.size(); i++) {
          DoubleSummaryStatistics own = measured.get(i).get(limit.getKey());
          if (own != null
              && (below
                  ? own.getMax() < limit.getValue().getMax()
                  : own.getMin() > limit.getValue().getMin())) {
            side.add(examples.get(i));
          }
        }
        best = side.size() > best.size() && side.size() < examples.size() ? side : best;
      }
    }
    return best;
  }

  /** The number of rows, and each changed amount. */
  private Map<String, DoubleSummaryStatistics> measures(Effect effect) {
    Map<String, DoubleSummaryStatistics> measures = new TreeMap<>();
    measures.put("", DoubleStream.of(effect.rows()).summaryStatistics());
    for (Change change : effect.changes()) {
      for (String column : amounts(change)) {
        measures
            .computeIfAbsent(change.table() + "." + column, any -> new DoubleSummaryStatistics())
            .accept(Series.of(List.of(change.row()), column, Series.Type.AMOUNT).measure(0));
      }
    }
    return measures;
  }

  private List<String> amounts(Change change) {
    ColumnRoles roles = rolesOf.apply(change.table());
    return change.changed().stream()
        .filter(
            column ->
                roles.type(column) == Series.Type.AMOUNT && !change.setAtCommit().contains(column))
        .toList();
  }

  private Optional<Rule> rule(String name, List<Example> examples, List<String> unbounded) {
    Map<RowKind, List<Change>> kinds =
        examples.stream()
            .flatMap(each -> each.effect().changes().stream())
            .collect(Collectors.groupingBy(RowKind::of, LinkedHashMap::new, Collectors.toList()));
    List<String> clauses = new ArrayList<>();
    for (Map.Entry<RowKind, List<Change>> kind : kinds.entrySet()) {
      Clause clause = new Clause(kind.getValue(), rolesOf.apply(kind.getKey().table()), personal);
      unbounded.addAll(clause.unbounded());
      List<String> conditions = new ArrayList<>(clause.conditions());
      if (kinds.size() > 1) {
        Optional<String> guard = guard(kind.getKey(), kind.getValue(), kinds.keySet());
        if (guard.isEmpty()) {
          return Optional.empty();
        }
        conditions.add(0, guard.get());
      }
      clauses.add(String.join(" && ", conditions));
    }
    String everyRow =
        clauses.size() == 1 ? clauses.get(0) : "(" + String.join(") || (", clauses) + ")";
    Set<Operation> operations = collect(kinds.keySet(), kind -> Stream.of(kind.operation()));
    Rule rule =
        new Rule(
            name,
            new Rule.When(
                collect(kinds.keySet(), kind -> Stream.of(kind.table())),
                null,
                operations,
                operations.contains(Operation.UPDATE)
                    ? collect(kinds.keySet(), kind -> kind.changed().stream())
                    : null,
                null,
                examples.stream().mapToInt(each -> each.effect().rows()).max().orElseThrow(),
                everyRow.isEmpty() ? null : everyRow),
            Rule.Action.APPROVE,
            1,
            Set.of(),
            Set.of(),
            budget(examples));
    try {
      Rules.validate(rule);
      return Optional.of(rule);
    } catch (IllegalArgumentException beyondCel) {
      return Optional.empty();
    }
  }

  /**
   * A condition does not know its row's table. So where there are several kinds of row, each clause
   * starts with its operation, and with a column that none of the other tables has.
   */
  private Optional<String> guard(RowKind kind, List<Change> rows, Set<RowKind> all) {
    String operation =
        switch (kind.operation()) {
          case INSERT -> "old == null";
          case UPDATE -> "old != null && new != null";
          case DELETE -> "new == null";
        };
    List<TableShape> others =
        all.stream()
            .map(RowKind::table)
            .filter(table -> !table.equals(kind.table()))
            .map(table -> rolesOf.apply(table).shape())
            .toList();
    return rows.get(0).row().columns().stream()
        .filter(column -> others.stream().allMatch(other -> other.column(column).isEmpty()))
        .filter(
            column ->
                rows.stream()
                    .allMatch(row -> row.row().has(column) && row.row().get(column) != null))
        .findFirst()
        .map(
            column ->
                operation
                    + " && "
                    + Clause.cell(kind.operation() == Operation.DELETE ? "old" : "new", column)
                    + " != null");
  }

  /**
   * As much as people approved in their busiest day: rows, and the first amount that is written.
   */
  private Rule.Budget budget(List<Example> examples) {
    long rows = busiest(examples, effect -> BigDecimal.valueOf(effect.rows())).longValue();
    Change main = mainRow(examples.get(0));
    for (String column : main.operation() == Operation.UPDATE ? List.<String>of() : amounts(main)) {
      String sum = Clause.cell(main.operation() == Operation.DELETE ? "old" : "new", column);
      BudgetSum adder = BudgetSum.parse(sum);
      if (!personal.test(main.table(), column)
          && examples.stream().allMatch(each -> adder.over(each.effect()).isPresent())) {
        return new Rule.Budget(
            rows,
            sum,
            busiest(examples, effect -> adder.over(effect).orElseThrow()),
            BUDGET_PERIOD);
      }
    }
    return new Rule.Budget(rows, null, null, BUDGET_PERIOD);
  }

  private static BigDecimal busiest(List<Example> examples, Function<Effect, BigDecimal> amount) {
    List<Example> inOrder = examples.stream().sorted(Comparator.comparing(Example::at)).toList();
    BigDecimal most = BigDecimal.ZERO;
    BigDecimal window = BigDecimal.ZERO;
    int first = 0;
    for (Example last : inOrder) {
      window = window.add(amount.apply(last.effect()));
      while (!inOrder.get(first).at().isAfter(last.at().minus(BUDGET_PERIOD))) {
        window = window.subtract(amount.apply(inOrder.get(first++).effect()));
      }
      most = most.max(window);
    }
    return most;
  }

  private static String name(Example example, Set<String> taken) {
    Change main = mainRow(example);
    String base =
        main.operation().code() + "-" + main.table().name().replaceAll("[^A-Za-z0-9]+", "-");
    return Stream.iterate(1, n -> n + 1)
        .map(n -> n == 1 ? base : base + "-" + n)
        .filter(name -> !taken.contains(name))
        .findFirst()
        .orElseThrow();
  }

  private static Change mainRow(Example example) {
    return Collections.min(example.effect().changes(), Comparator.comparing(Change::sideEffect));
  }

  private static <T> Set<T> collect(Set<RowKind> kinds, Function<RowKind, Stream<T>> part) {
    return kinds.stream().flatMap(part).collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
