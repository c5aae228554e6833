package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Row;
import dev.countersign.model.Secret;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.RowKey;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Works out from dry runs which cells are set at commit, and what each of them stands for. */
public final class EffectBinder {
  private static final List<ValueOrigin> OF_THE_RUN =
      List.of(ValueOrigin.of(ValueOrigin.Kind.TIME), ValueOrigin.of(ValueOrigin.Kind.CLOCK));
  private static final List<ValueOrigin> OF_THE_SESSION =
      List.of(
          ValueOrigin.of(ValueOrigin.Kind.TRANSACTION),
          ValueOrigin.of(ValueOrigin.Kind.PROCESS),
          ValueOrigin.of(ValueOrigin.Kind.PORT));
  private static final List<ValueOrigin> FRESH = List.of(ValueOrigin.of(ValueOrigin.Kind.FRESH));

  /** A column whose new values differ between the runs, with each run's values. */
  private record Varying(ColumnName column, Set<String> first, Set<String> second) {}

  /** The marks that both runs gave, and each run's tokens that the other lacks. */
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

  /** Takes a steered authorship to reach any column. */
  public EffectBinder(Authorship authorship, Set<ColumnName> unbound) {
    this(authorship, unbound, authorship.steered());
  }

  /** Without {@code steersCall}, all that is steered is a uuid, which no integer can hold. */
  public EffectBinder(Authorship authorship, Set<ColumnName> unbound, boolean steersCall) {
    this.authorship = authorship;
    this.unbound = unbound;
    this.steersCall = steersCall;
  }

  /**
   * For an effect that a rule approves, which is judged afresh at commit and so needs no second
   * run. It marks the stamps that triggers keep, so that an undo can leave them alone.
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
          stamps.put(column, new VolatileColumn(column, OF_THE_RUN, Set.of(), true));
        }
      }
    }
    return seal(List.copyOf(stamps.values()), run);
  }

  /**
   * Whether the second run must come over a second later, for a time in this one to differ in it.
   */
  public static boolean hasCoarseTime(Observation run) {
    for (Change change : run.effect().changes()) {
      Row before = change.before();
      for (String column : change.after() == null ? List.<String>of() : change.changed()) {
        String old = before == null ? "" : Objects.requireNonNullElse(before.get(column), "");
        String value = Objects.requireNonNullElse(change.row().get(column), "");
        if (value.length() >= "00:00:00".length()
            && Tokens.of(value).stream()
                .anyMatch(
                    token ->
                        Times.isCoarse(token.text(), run.session())
                            && !old.contains(token.text()))) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * The seal of the second run. It allows only what it can explain; {@link #disagreement} finds the
   * rest.
   */
  public EffectBinding ofTwoRuns(Observation first, Observation second) {
    Map<ColumnName, VolatileColumn> allowances = new LinkedHashMap<>();
    List<Varying> open = new ArrayList<>();
    List<Varying> all = varying(first, second);
    for (Varying varying : all) {
      TableShape.Column column = column(varying.column(), second);
      if (column.filling() == TableShape.Filling.GENERATED) {
        allowWhole(allowances, varying, List.of(ValueOrigin.of(ValueOrigin.Kind.DERIVED)));
      } else if (isFreshByDefault(varying.column(), column, second)) {
        allowWhole(allowances, varying, FRESH);
      } else {
        open.add(varying);
      }
    }
    // A key that a trigger or function made comes before what may be copies of it.
    for (boolean keys : new boolean[] {true, false}) {
      for (Varying varying : open) {
        if (isMadeByOwnersCode(varying.column(), keys, second)
            && !allowances.containsKey(varying.column())
            && explain(varying, first, second, allowances).isEmpty()
            && !copiesComputedValue(varying, all, second)) {
          allowWhole(allowances, varying, FRESH);
        }
      }
    }
    Map<ColumnName, VolatileColumn> fresh = Map.copyOf(allowances);
    for (Varying varying : open) {
      if (!fresh.containsKey(varying.column())) {
        explain(varying, first, second, fresh)
            .ifPresent(allowance -> allowances.put(varying.column(), allowance));
      }
    }
    return seal(List.copyOf(allowances.values()), second);
  }

  private EffectBinding seal(List<VolatileColumn> allowances, Observation run) {
    return new EffectBinding(
        Secret.random().reveal(), allowances, unbound, run.session(), "", null, List.of());
  }

  private void allowWhole(
      Map<ColumnName, VolatileColumn> allowances, Varying varying, List<ValueOrigin> meanings) {
    allowances.put(varying.column(), allowance(varying, meanings, Split.of(varying)));
  }

  private VolatileColumn allowance(Varying varying, List<ValueOrigin> meanings, Split split) {
    boolean stamp = !authorship.assignments().containsKey(varying.column());
    return new VolatileColumn(varying.column(), meanings, split.steady(), stamp);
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
        && (!isSteered(column.kind()) || isOutOfReach(name, run));
  }

  private boolean isSteered(TableShape.Kind kind) {
    return kind == TableShape.Kind.INTEGER ? steersCall : authorship.steered();
  }

  /** Whether only the statements' own inserts, which do not name the column, wrote to its table. */
  private boolean isOutOfReach(ColumnName name, Observation run) {
    return authorship.targets().contains(name.table())
        && run.effect().changes().stream()
            .noneMatch(change -> change.byTrigger() && change.table().equals(name.table()));
  }

  /**
   * With {@code key}, a one-column primary key; without, any uuid. No statement computes either.
   */
  private boolean isMadeByOwnersCode(ColumnName name, boolean key, Observation run) {
    TableShape.Kind kind = column(name, run).kind();
    return !isSteered(kind)
        && source(name) == Authorship.Source.CONSTANT
        && (key
            ? run.effect().shape(name.table()).key().equals(List.of(name.column()))
                && kind != TableShape.Kind.TIME
            : kind == TableShape.Kind.UUID);
  }

  /** A column that no statement assigns is as little the agent's doing as a constant one. */
  private Authorship.Source source(ColumnName name) {
    return authorship.assignments().getOrDefault(name, Authorship.Source.CONSTANT);
  }

  /**
   * Whether a trigger may have taken the column's value from one that a statement computed: in the
   * same row, or in any row if the trigger wrote this one. Were the copy free, the computed value
   * would pass as a reference to it.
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

  /** The fewest meanings that explain the most of what differs, in both runs. */
  private Optional<VolatileColumn> explain(
      Varying varying,
      Observation first,
      Observation second,
      Map<ColumnName, VolatileColumn> fresh) {
    List<ValueOrigin> candidates = new ArrayList<>(OF_THE_RUN);
    fresh.values().stream()
        .filter(allowance -> allowance.meanings().equals(FRESH))
        .map(allowance -> new ValueOrigin(ValueOrigin.Kind.REFERENCE, allowance.column()))
        .sorted(Comparator.comparing(ValueOrigin::toString))
        .forEach(candidates::add);
    candidates.addAll(OF_THE_SESSION);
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
        return chosen.isEmpty() ? Optional.empty() : Optional.of(allowance(varying, chosen, split));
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

  private static Map<ColumnName, Set<String>> writtenValues(Observation run) {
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

  /**
   * The columns in which two runs differ although the binding's labels are applied. Empty if they
   * change different rows. Call it only when their digests differ.
   */
  public static List<ColumnName> disagreements(
      EffectBinding seal, Observation first, Observation second) {
    Labeller inFirst = seal.labeller(first.effect().changes(), first.session());
    Labeller inSecond = seal.labeller(second.effect().changes(), second.session());
    if (first.effect().rows() != second.effect().rows()
        || !RowKey.all(first.effect().changes()).equals(RowKey.all(second.effect().changes()))) {
      return List.of();
    }
    List<ColumnName> columns =
        writtenValues(second).keySet().stream()
            .filter(
                column -> !cells(first, inFirst, column).equals(cells(second, inSecond, column)))
            .toList();
    // A reference differs whenever the row that it names does, so it is blamed only if nothing else
    // is.
    Set<ColumnName> references =
        seal.allowances().stream()
            .filter(each -> each.meanings().stream().anyMatch(meaning -> meaning.key() != null))
            .map(VolatileColumn::column)
            .collect(Collectors.toSet());
    return references.containsAll(columns)
        ? columns
        : columns.stream().filter(column -> !references.contains(column)).toList();
  }

  private static Map<String, Long> cells(Observation run, Labeller labeller, ColumnName column) {
    return run.effect().changes().stream()
        .filter(change -> change.table().equals(column.table()))
        .map(change -> labeller.line(change, column.column()::equals))
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
  }

  /**
   * Whether someone else's write is what parts two runs: they found a row that both of them change
   * in different states.
   */
  public static boolean dataMoved(List<Change> first, List<Change> second) {
    Map<List<Object>, Row> found = new HashMap<>();
    for (Change change : first) {
      if (change.key() != null && change.before() != null) {
        found.put(List.of(change.table(), change.key()), change.before());
      }
    }
    return second.stream()
        .anyMatch(
            change ->
                change.key() != null
                    && change.before() != null
                    && !change
                        .before()
                        .equals(
                            found.getOrDefault(
                                List.of(change.table(), change.key()), change.before())));
  }
}
