package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.DataType;
import dev.countersign.guard.catalog.Routine;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.model.Problem;
import dev.countersign.model.Problem.Candidate;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Sql;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Problems about a name that was not found, with the nearest names that the agent can see. */
public final class Suggestions {
  private static final int MOST = 5;
  private static final int LISTED_COLUMNS = 40;

  private Suggestions() {}

  /** The visible tables and views whose names are nearest to one that was not found. */
  public static List<Candidate> relationsNear(String name, AgentView view) {
    return Objects.requireNonNull(table(List.of(name), Scope.EMPTY, view).candidates());
  }

  static Problem table(List<String> parts, Scope scope, AgentView view) {
    String name = parts.get(parts.size() - 1);
    Stream<Candidate> tables =
        view.relations().stream()
            .filter(
                relation ->
                    isNear(name, relation.name().name()) && view.obstacle(relation).isEmpty())
            .map(
                relation ->
                    new Candidate(
                        view.shortName(relation.name()),
                        null,
                        null,
                        distance(name, relation.name().name())));
    Stream<Candidate> ctes =
        Stream.iterate(scope, Objects::nonNull, Scope::outer)
            .flatMap(level -> level.ctes().keySet().stream().sorted())
            .map(cte -> new Candidate(Sql.identifier(cte), null, null, distance(name, cte)));
    List<Candidate> near = nearest(name, Stream.concat(tables, ctes));
    return problem(
        Reason.UNDEFINED_TABLE,
        "42P01",
        "relation",
        String.join(".", parts),
        near,
        "The catalog lists the tables that this agent can use.");
  }

  static Problem notInFrom(String name, Scope scope) {
    List<Candidate> tables =
        scope.levels().stream()
            .flatMap(level -> level.tables().stream())
            .filter(table -> !table.name.isEmpty())
            .map(
                table ->
                    new Candidate(
                        Sql.identifier(table.name), null, null, distance(name, table.name)))
            .distinct()
            .sorted(Comparator.comparingInt(Candidate::distance))
            .limit(MOST)
            .toList();
    return Problem.of(
            Reason.UNDEFINED_TABLE,
            "missing FROM-clause entry for table \"" + name + "\"",
            "Add it to FROM. A table that has an alias goes by that alias alone.")
        .withSqlstate("42P01")
        .missing(name, tables);
  }

  static Problem column(String name, List<Source> searched, AgentView view) {
    Stream<Candidate> columns =
        searched.stream()
            .flatMap(source -> source.columns().stream())
            .map(
                column ->
                    new Candidate(
                        label(column.source(), view),
                        column.name(),
                        null,
                        distance(name, column.name())));
    String otherwise = "Check the table's columns in the catalog. Text goes in single quotes.";
    if (searched.size() == 1 && searched.get(0).output.columns().size() <= LISTED_COLUMNS) {
      otherwise =
          "The columns here are: " + Refusals.identifiers(searched.get(0).output.columns()) + ".";
    }
    return problem(
        Reason.UNDEFINED_COLUMN, "42703", "column", name, nearest(name, columns), otherwise);
  }

  static Problem ambiguous(String name, List<Source.Column> choices) {
    List<Candidate> candidates =
        choices.stream()
            .limit(LISTED_COLUMNS)
            .map(
                choice ->
                    new Candidate(
                        choice.source().name.isEmpty()
                            ? null
                            : Sql.identifier(choice.source().name),
                        name,
                        null,
                        0))
            .toList();
    String spelt =
        candidates.stream()
            .filter(each -> each.relation() != null)
            .map(each -> each.relation() + "." + Sql.identifier(name))
            .distinct()
            .collect(Collectors.joining(" or "));
    return Problem.of(
            Reason.AMBIGUOUS_COLUMN,
            "column reference \"" + name + "\" is ambiguous",
            spelt.contains(" or ")
                ? "Write " + spelt + "."
                : "Give the columns different names with AS.")
        .withSqlstate("42702")
        .missing(null, candidates);
  }

  static Problem function(List<String> parts, AgentView view) {
    String name = parts.get(parts.size() - 1);
    Stream<Candidate> functions =
        view.catalog().contents().routines().stream()
            .filter(
                routine ->
                    isNear(name, routine.name().name())
                        && view.canSee(routine)
                        && view.functions().isAllowed(routine))
            .map(Routine::name)
            .sorted()
            .map(
                each ->
                    new Candidate(
                        null,
                        null,
                        view.path().contains(each.schema()) ? each.name() : each.toString(),
                        distance(name, each.name())));
    return problem(
        Reason.UNDEFINED_FUNCTION,
        "42883",
        "function",
        String.join(".", parts),
        nearest(name, functions),
        "Use one of PostgreSQL's own functions.");
  }

  static Problem type(List<String> parts, AgentView view) {
    String name = parts.get(parts.size() - 1);
    String hint =
        view.catalog().contents().types().stream()
            .filter(
                type -> isNear(name, type.name().name()) && view.canSee(type) && !type.probing())
            .map(DataType::name)
            .min(
                Comparator.<QualifiedName>comparingInt(type -> distance(name, type.name()))
                    .thenComparing(type -> type))
            .map(
                type ->
                    "Did you mean "
                        + (view.path().contains(type.schema()) ? Sql.identifier(type.name()) : type)
                        + "?")
            .orElse("The catalog gives each column's type.");
    return problem(
        Reason.UNDEFINED_OBJECT, "42704", "type", String.join(".", parts), List.of(), hint);
  }

  static Problem schema(String name) {
    return Problem.ofCondition(
            "invalid_schema_name",
            "3F000",
            "schema \"" + name + "\" does not exist",
            "The catalog lists the schemas that this agent can use.")
        .missing(name, List.of());
  }

  private static Problem problem(
      Reason reason,
      String sqlstate,
      String kind,
      String name,
      List<Candidate> near,
      String otherwise) {
    return Problem.of(
            reason,
            kind + " \"" + name + "\" does not exist",
            near.isEmpty() ? otherwise : "Did you mean " + spelling(near.get(0)) + "?")
        .withSqlstate(sqlstate)
        .missing(name, near);
  }

  private static @Nullable String spelling(Candidate candidate) {
    if (candidate.attribute() != null) {
      return Sql.identifier(candidate.attribute());
    }
    return candidate.function() != null ? candidate.function() : candidate.relation();
  }

  private static @Nullable String label(Source source, AgentView view) {
    if (source.relation != null) {
      return view.shortName(source.relation.name());
    }
    return source.name.isEmpty() ? null : Sql.identifier(source.name);
  }

  private static List<Candidate> nearest(String name, Stream<Candidate> candidates) {
    return candidates
        .filter(candidate -> candidate.distance() <= reach(name))
        .distinct()
        .sorted(Comparator.comparingInt(Candidate::distance))
        .limit(MOST)
        .toList();
  }

  private static boolean isNear(String name, String other) {
    return Math.abs(name.length() - other.length()) <= reach(name)
        && distance(name, other) <= reach(name);
  }

  private static int reach(String name) {
    return name.length() <= 3 ? 1 : Math.max(2, Math.min(4, name.length() / 3));
  }

  /**
   * Levenshtein's distance, except that a difference of case counts once however often it occurs.
   */
  static int distance(String from, String to) {
    int ignoringCase = edits(from.toLowerCase(Locale.ROOT), to.toLowerCase(Locale.ROOT));
    return Math.min(edits(from, to), ignoringCase + 1);
  }

  private static int edits(String from, String to) {
    return LevenshteinDistance.getDefaultInstance().apply(from, to);
  }
}
