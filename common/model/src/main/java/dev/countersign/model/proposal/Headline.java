package dev.countersign.model.proposal;

import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.EffectSummary.Count;
import dev.countersign.model.effect.JobPlan;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.SchemaChange;
import dev.countersign.model.text.Glyphs;
import dev.countersign.model.text.Nouns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One sentence that says what an effect does: "Deletes 1 customer and, by cascade, 2 orders and 6
 * order lines". It is made from counts and table names alone, so it holds no row's value and
 * nothing that the agent wrote.
 */
public final class Headline {
  private static final int MOST_TABLES = 4;
  private static final Pattern PLAIN_WRITE =
      Pattern.compile("\\s*(insert|update|delete|merge)\\b", Pattern.CASE_INSENSITIVE);

  /** How the rows of one table came to change. */
  public enum Route {
    DIRECT(""),
    CASCADE("by cascade"),
    TRIGGER("by trigger"),
    /** Through a function, or by a way that cannot be told. */
    INDIRECT("as a side effect");

    private final String phrase;

    Route(String phrase) {
      this.phrase = phrase;
    }

    public String phrase() {
      return phrase;
    }
  }

  private final EffectSummary effect;
  private final boolean plainWrites;
  private final Predicate<Count> named;

  private Headline(EffectSummary effect, boolean plainWrites, Predicate<Count> named) {
    this.effect = effect;
    this.plainWrites = plainWrites;
    this.named = named;
  }

  /** For a reviewer, who may learn every table's name. */
  public static Headline of(EffectSummary effect, List<Statement> statements) {
    boolean plain =
        statements.stream().allMatch(each -> PLAIN_WRITE.matcher(each.sql()).lookingAt());
    return new Headline(effect, plain, count -> true);
  }

  /** The sentence for a proposal in any state, with or without an effect. */
  public static String of(Proposal proposal, boolean forAgent) {
    Optional<EffectSummary> effect = proposal.effect();
    if (effect.isEmpty() && proposal.submission().isUndo() && proposal.state() == State.REJECTED) {
      return "An undo that cannot be made";
    }
    if (effect.isEmpty()) {
      return proposal.state().isFinal() ? "Ended before its effect was measured" : "Being checked";
    }
    Optional<JobPlan> job = proposal.jobPlan();
    if (job.isPresent()) {
      return "A job of about "
          + Nouns.count(job.get().estimatedRows(), "row")
          + " that "
          + (proposal.submission().statements().isEmpty()
              ? "undoes another"
              : Glyphs.plain(job.get().shape().writes().get(0).toString()));
    }
    Headline headline = of(effect.get(), proposal.submission().statements());
    return (forAgent ? headline.forAgent() : headline).toString();
  }

  /** Leaves out the names of the tables that the agent cannot see. */
  public Headline forAgent() {
    return new Headline(effect, plainWrites, Count::visible);
  }

  public Route route(Count count) {
    if (!count.sideEffect()) {
      return Route.DIRECT;
    } else if (count.byTrigger()) {
      return Route.TRIGGER;
    }
    boolean caused =
        effect.tables().stream()
            .filter(other -> !other.sideEffect() && other.operation() != Operation.INSERT)
            .anyMatch(
                other ->
                    other.operation() == Operation.DELETE || count.operation() == Operation.UPDATE);
    return plainWrites && caused && count.operation() != Operation.INSERT
        ? Route.CASCADE
        : Route.INDIRECT;
  }

  @Override
  public String toString() {
    if (effect.schemaChange() != null) {
      return describe(effect.schemaChange());
    } else if (effect.rows() == 0) {
      return "Changes nothing";
    }
    boolean anyDirect = effect.tables().stream().anyMatch(count -> !count.sideEffect());
    StringBuilder sentence = new StringBuilder();
    Operation last = null;
    for (Route route : Route.values()) {
      List<String> clauses = new ArrayList<>();
      for (Operation operation : List.of(Operation.DELETE, Operation.UPDATE, Operation.INSERT)) {
        List<Count> counts =
            effect.tables().stream()
                .filter(count -> count.operation() == operation && named.test(count))
                .filter(count -> (anyDirect ? route(count) : Route.DIRECT) == route)
                .toList();
        if (!counts.isEmpty()) {
          clauses.add((operation == last ? "" : operation.code() + "s ") + rows(counts));
          last = operation;
        }
      }
      if (!clauses.isEmpty()) {
        sentence
            .append(sentence.isEmpty() ? "" : " and, " + route.phrase() + ", ")
            .append(list(clauses));
      }
    }
    int hidden = effect.tables().stream().filter(named.negate()).mapToInt(Count::rows).sum();
    if (hidden > 0) {
      sentence.append(sentence.isEmpty() ? "" : " and ").append("changes ");
      sentence.append(Nouns.count(hidden, "row")).append(" elsewhere");
    }
    return Character.toUpperCase(sentence.charAt(0)) + sentence.substring(1);
  }

  private static String describe(SchemaChange change) {
    String table = Glyphs.plain(change.table().toString());
    Map<SchemaChange.Kind, Long> added =
        change.differences().stream()
            .filter(each -> each.before() == null && each.kind() != SchemaChange.Kind.COMMENT)
            .collect(
                Collectors.groupingBy(
                    SchemaChange.Difference::kind, TreeMap::new, Collectors.counting()));
    if (added.containsKey(SchemaChange.Kind.TABLE)) {
      return "Creates the table " + table;
    }
    List<String> parts = new ArrayList<>();
    added.forEach(
        (kind, count) -> parts.add(Nouns.count(count, kind.code()).replace("indexs", "indexes")));
    boolean comments =
        change.differences().stream().allMatch(each -> each.kind() == SchemaChange.Kind.COMMENT);
    return (parts.isEmpty()
            ? comments ? "Changes a comment in " : "Changes the definition of "
            : "Adds " + list(parts) + " to ")
        + table;
  }

  private static String rows(List<Count> counts) {
    List<Count> shown = counts;
    if (counts.size() > MOST_TABLES) {
      shown =
          counts.stream()
              .sorted(Comparator.comparingInt(Count::rows).reversed())
              .limit(MOST_TABLES - 1)
              .toList();
    }
    List<String> parts = new ArrayList<>();
    shown.forEach(count -> parts.add(Nouns.rowsOf(count.rows(), count.table())));
    if (shown.size() < counts.size()) {
      int rest =
          counts.stream().mapToInt(Count::rows).sum() - shown.stream().mapToInt(Count::rows).sum();
      parts.add(
          Nouns.count(rest, "row") + " in " + (counts.size() - shown.size()) + " other tables");
    }
    return list(parts);
  }

  private static String list(List<String> parts) {
    int last = parts.size() - 1;
    return last == 0
        ? parts.get(0)
        : String.join(", ", parts.subList(0, last)) + " and " + parts.get(last);
  }
}
