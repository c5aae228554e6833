package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Secret;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Compares two dry runs to find the columns whose values differ in every run, and works out where
 * each such value comes from: the clock, a default, a copy of a generated key. The result is an
 * {@link EffectBinding}.
 */
public final class EffectBinder {
  private static final List<ValueOrigin> FROM_THE_CLOCK =
      List.of(ValueOrigin.of(ValueOrigin.Kind.TIME), ValueOrigin.of(ValueOrigin.Kind.CLOCK));
  private static final List<ValueOrigin> FROM_THE_SESSION =
      List.of(
          ValueOrigin.of(ValueOrigin.Kind.TRANSACTION),
          ValueOrigin.of(ValueOrigin.Kind.PROCESS),
          ValueOrigin.of(ValueOrigin.Kind.PORT));
  private static final List<ValueOrigin> FRESH = List.of(ValueOrigin.of(ValueOrigin.Kind.FRESH));

  /** A column whose new values differ between the runs, with each run's values. */
  private record Varying(ColumnName column, Set<String> first, Set<String> second) {}

  /**
   * A column's tokens, split into those that both runs wrote, kept as hashes in {@code steady}, and
   * those that only the first or the second wrote.
   */
  private record Split(Set<Long> steady, List<String> firstTokens, List<String> secondTokens) {
    static Split of(
        Varying varying,
        Function<String, List<Tokens.Token>> inFirst,
        Function<String, List<Tokens.Token>> inSecond) {
      Set<Long> steady = marks(varying.first(), inFirst);
      steady.retainAll(marks(varying.second(), inSecond));
      return new Split(
          steady,
          unsteady(varying.first(), inFirst, steady),
          unsteady(varying.second(), inSecond, steady));
    }

    static Split of(Varying varying) {
      return of(varying, Tokens::of, Tokens::of);
    }
  }

  private final Authorship authorship;
  private final Set<ColumnName> unbound;
  private final boolean steersCall;

  /**
   * {@code steersCall} says that the statements pass a varying value to a function that writes, and
   * so could choose any column's value. Otherwise {@link Authorship#steered} concerns only uuids.
   */
  public EffectBinder(Authorship authorship, Set<ColumnName> unbound, boolean steersCall) {
    this.authorship = authorship;
    this.unbound = unbound;
    this.steersCall = steersCall;
  }

  /**
   * For an effect that a rule approves, which is judged again at commit and so needs no second run.
   * It only marks timestamps that triggers keep, such as updated_at, so that an undo can leave them
   * alone.
   */
  public EffectBinding ofOneRun(Observation run) {
    Map<ColumnName, VolatileColumn> stamps = new LinkedHashMap<>();
    for (Change change : run.effect().changes()) {
      for (String name :
          change.operation() == Operation.UPDATE ? change.changed() : List.<String>of()) {
        ColumnName column = new ColumnName(change.table(), name);
        String value = change.row().get(name);
        if (value != null
            && !authorship.assignments().containsKey(column)
            && !stamps.containsKey(column)
            && Objects.equals(Times.offset(value, run.session()), 0L)) {
          stamps.put(column, new VolatileColumn(column, FROM_THE_CLOCK, Set.of(), true));
        }
      }
    }
    return binding(List.copyOf(stamps.values()), run);
  }

  /**
   * The binding for the second run. A value may differ at commit only if its origin was found;
   * {@link RunDifferences#disagreements} names the columns of the others.
   */
  public EffectBinding ofTwoRuns(Observation first, Observation second) {
    Map<ColumnName, VolatileColumn> volatileColumns = new LinkedHashMap<>();
    List<Varying> open = new ArrayList<>();
    List<Varying> all = varying(first, second);
    for (Varying varying : all) {
      TableShape.Column column = column(varying.column(), second);
      if (column.filling() == TableShape.Filling.GENERATED) {
        allowWhole(volatileColumns, varying, List.of(ValueOrigin.of(ValueOrigin.Kind.DERIVED)));
      } else if (isFreshByDefault(varying.column(), column, second)) {
        allowWhole(volatileColumns, varying, FRESH);
      } else {
        open.add(varying);
      }
    }
    // Primary keys go first, so that a uuid which copies one is bound as a reference to it.
    for (boolean keys : new boolean[] {true, false}) {
      for (Varying varying : open) {
        if (isGeneratedByTrigger(varying.column(), keys, second)
            && !volatileColumns.containsKey(varying.column())
            && explain(varying, first, second, volatileColumns).isEmpty()
            && !copiesComputedValue(varying, all, second)) {
          allowWhole(volatileColumns, varying, FRESH);
        }
      }
    }
    Map<ColumnName, VolatileColumn> fresh = Map.copyOf(volatileColumns);
    for (Varying varying : open) {
      if (!fresh.containsKey(varying.column())) {
        explain(varying, first, second, fresh)
            .ifPresent(volatileColumn -> volatileColumns.put(varying.column(), volatileColumn));
      }
    }
    return binding(List.copyOf(volatileColumns.values()), second);
  }

  private EffectBinding binding(List<VolatileColumn> volatileColumns, Observation run) {
    return new EffectBinding(
        Secret.random().reveal(), volatileColumns, unbound, run.session(), "", null, List.of());
  }

  private void allowWhole(
      Map<ColumnName, VolatileColumn> volatileColumns, Varying varying, List<ValueOrigin> origins) {
    volatileColumns.put(varying.column(), volatileColumn(varying, origins, Split.of(varying)));
  }

  private VolatileColumn volatileColumn(Varying varying, List<ValueOrigin> origins, Split split) {
    boolean stamp = !authorship.assignments().containsKey(varying.column());
    return new VolatileColumn(varying.column(), origins, split.steady(), stamp);
  }

  private static TableShape.Column column(ColumnName name, Observation run) {
    return run.effect().shape(name.table()).column(name.column()).orElseThrow();
  }

  /** Whether the value comes from a volatile default, and the agent's SQL cannot have chosen it. */
  private boolean isFreshByDefault(ColumnName name, TableShape.Column column, Observation run) {
    if (source(name) != Authorship.Source.CONSTANT || column.kind() == TableShape.Kind.TIME) {
      return false;
    }
    if (column.filling() == TableShape.Filling.ALWAYS_IDENTITY) {
      return true;
    }
    return column.filling() == TableShape.Filling.VOLATILE_DEFAULT
        && (!isSteered(column.kind()) || isOnlyInsertedDirectly(name, run));
  }

  private boolean isSteered(TableShape.Kind kind) {
    return kind == TableShape.Kind.INTEGER ? steersCall : authorship.steered();
  }

  /** Whether only the statements' own inserts, which do not name the column, wrote to its table. */
  private boolean isOnlyInsertedDirectly(ColumnName name, Observation run) {
    return authorship.targets().contains(name.table())
        && run.effect().changes().stream()
            .noneMatch(change -> change.byTrigger() && change.table().equals(name.table()));
  }

  /**
   * Whether a trigger or a function generated the column's values, as no statement computes them.
   * With {@code key} this asks about a one-column primary key, and otherwise about a uuid column.
   */
  private boolean isGeneratedByTrigger(ColumnName name, boolean key, Observation run) {
    TableShape.Kind kind = column(name, run).kind();
    return !isSteered(kind)
        && source(name) == Authorship.Source.CONSTANT
        && (key
            ? run.effect().shape(name.table()).key().equals(List.of(name.column()))
                && kind != TableShape.Kind.TIME
            : kind == TableShape.Kind.UUID);
  }

  /** The agent has no more say in a column that no statement assigns than in a constant one. */
  private Authorship.Source source(ColumnName name) {
    return authorship.assignments().getOrDefault(name, Authorship.Source.CONSTANT);
  }

  /**
   * Whether a trigger may have copied the column's value from one that a statement computed: in the
   * same row, or in any row if the trigger wrote this one. If such a copy counted as generated, the
   * agent's value would pass as a reference to it, and could be anything at commit.
   */
  private boolean copiesComputedValue(Varying made, List<Varying> all, Observation run) {
    List<Varying> computed =
        all.stream().filter(each -> source(each.column()) == Authorship.Source.EXPRESSION).toList();
    Set<String> anywhere = new HashSet<>();
    for (Varying each : computed) {
      anywhere.addAll(each.second());
      anywhere.addAll(Split.of(each).secondTokens());
    }
    for (Change change : run.effect().changes()) {
      String value = Labeller.written(change, made.column());
      if (value != null
          && !made.first().contains(value)
          && (change.byTrigger()
              ? anywhere.contains(value)
              : computed.stream()
                  .anyMatch(each -> value.equals(Labeller.written(change, each.column()))))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Finds the origins of a column's differing tokens. It takes the origin that explains the most
   * tokens in both runs, and repeats that for those that are left.
   */
  private Optional<VolatileColumn> explain(
      Varying varying,
      Observation first,
      Observation second,
      Map<ColumnName, VolatileColumn> fresh) {
    List<ValueOrigin> candidates = new ArrayList<>(FROM_THE_CLOCK);
    fresh.values().stream()
        .filter(volatileColumn -> volatileColumn.meanings().equals(FRESH))
        .map(volatileColumn -> new ValueOrigin(ValueOrigin.Kind.REFERENCE, volatileColumn.column()))
        .sorted(Comparator.comparing(ValueOrigin::toString))
        .forEach(candidates::add);
    candidates.addAll(FROM_THE_SESSION);
    Labeller inFirst =
        new Labeller(first.effect().changes(), first.session(), fresh.values(), unbound);
    Labeller inSecond =
        new Labeller(second.effect().changes(), second.session(), fresh.values(), unbound);
    Split split = Split.of(varying, inFirst::tokens, inSecond::tokens);
    List<String> leftInFirst = new ArrayList<>(split.firstTokens());
    List<String> leftInSecond = new ArrayList<>(split.secondTokens());
    List<ValueOrigin> chosen = new ArrayList<>();
    while (true) {
      ValueOrigin best = null;
      long most = 0;
      for (ValueOrigin candidate : candidates) {
        long explained =
            Math.min(
                leftInFirst.stream().filter(token -> inFirst.explains(token, candidate)).count(),
                leftInSecond.stream().filter(token -> inSecond.explains(token, candidate)).count());
        best = explained > most ? candidate : best;
        most = Math.max(most, explained);
      }
      if (best == null) {
        return chosen.isEmpty()
            ? Optional.empty()
            : Optional.of(volatileColumn(varying, chosen, split));
      }
      ValueOrigin taken = best;
      chosen.add(taken);
      leftInFirst.removeIf(token -> inFirst.explains(token, taken));
      leftInSecond.removeIf(token -> inSecond.explains(token, taken));
    }
  }

  private List<Varying> varying(Observation first, Observation second) {
    if (first.effect().changes().equals(second.effect().changes())) {
      return List.of();
    }
    Map<ColumnName, Set<String>> inFirst = writtenValues(first);
    List<Varying> found = new ArrayList<>();
    writtenValues(second)
        .forEach(
            (column, values) -> {
              Set<String> earlier = inFirst.getOrDefault(column, values);
              if (!earlier.equals(values) && !unbound.contains(column)) {
                found.add(new Varying(column, earlier, values));
              }
            });
    return found;
  }

  /** Each column that the run wrote, with the values other than NULL that it got. */
  static Map<ColumnName, Set<String>> writtenValues(Observation run) {
    Map<ColumnName, Set<String>> values = new LinkedHashMap<>();
    for (Change change : run.effect().changes()) {
      for (String column : change.after() == null ? List.<String>of() : change.changed()) {
        String value = change.row().get(column);
        if (value != null) {
          values
              .computeIfAbsent(new ColumnName(change.table(), column), any -> new HashSet<>())
              .add(value);
        }
      }
    }
    return values;
  }

  private static Set<Long> marks(Set<String> values, Function<String, List<Tokens.Token>> tokens) {
    Set<Long> marks = new HashSet<>();
    for (String value : values) {
      marks.add(Tokens.mark(value));
      tokens.apply(value).forEach(token -> marks.add(token.mark()));
    }
    return marks;
  }

  private static List<String> unsteady(
      Set<String> values, Function<String, List<Tokens.Token>> tokens, Set<Long> steady) {
    return values.stream()
        .flatMap(value -> tokens.apply(value).stream())
        .filter(token -> !steady.contains(token.mark()))
        .map(Tokens.Token::text)
        .toList();
  }
}
