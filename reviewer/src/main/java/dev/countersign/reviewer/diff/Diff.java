package dev.countersign.reviewer.diff;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.highlight.Highlight;
import dev.countersign.model.highlight.Highlights;
import dev.countersign.model.proposal.Headline;
import dev.countersign.model.proposal.Headline.Route;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An effect arranged for reading: by table, then by kind of change, with unusual rows first. */
public record Diff(List<Section> sections, List<Line> highlighted) {

  /** The rows of one table and operation. */
  public record Section(
      QualifiedName table, Operation operation, Route route, int rows, List<Group> groups) {}

  /**
   * Rows that change the same columns.
   *
   * @param number its place among all the groups, from 0
   * @param caption a column that does not change, but helps to recognise a row
   * @param numeric the columns that hold numbers
   */
  public record Group(
      int number,
      List<String> columns,
      Set<String> setAtCommit,
      @Nullable String caption,
      Set<String> numeric,
      List<Trend> trends,
      List<Line> lines) {}

  /** One row, with its place in the effect. */
  public record Line(int ordinal, Change change, @Nullable Highlight highlight) {
    double score() {
      return highlight == null ? 0 : highlight.score();
    }
  }

  /** What one column does across a group: a rule that its rows follow, and their sums. */
  public record Trend(
      String column,
      @Nullable String rule,
      @Nullable BigDecimal sumBefore,
      @Nullable BigDecimal sumAfter) {}

  private record Place(QualifiedName table, Operation operation, boolean sideEffect) {}

  /** {@code changes} are masked already. */
  public static Diff of(
      List<Change> changes,
      EffectSummary effect,
      Headline headline,
      Function<QualifiedName, ColumnRoles> rolesOf) {
    Map<Integer, Line> highlighted = new LinkedHashMap<>();
    for (Highlight each : Highlights.of(changes, rolesOf)) {
      highlighted.put(each.ordinal(), new Line(each.ordinal(), changes.get(each.ordinal()), each));
    }
    Map<Place, Map<List<String>, List<Line>>> places = new HashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      places
          .computeIfAbsent(
              new Place(change.table(), change.operation(), change.sideEffect()),
              any -> new LinkedHashMap<>())
          .computeIfAbsent(change.changed(), any -> new ArrayList<>())
          .add(highlighted.getOrDefault(i, new Line(i, change, null)));
    }
    List<Section> sections = new ArrayList<>();
    int groups = 0;
    for (EffectSummary.Count count : effect.tables()) {
      Map<List<String>, List<Line>> kinds =
          places.get(new Place(count.table(), count.operation(), count.sideEffect()));
      if (kinds != null) {
        List<Group> arranged =
            Grouping.arrange(kinds.values(), rolesOf.apply(count.table()), groups);
        sections.add(
            new Section(
                count.table(), count.operation(), headline.route(count), count.rows(), arranged));
        groups += arranged.size();
      }
    }
    return new Diff(sections, List.copyOf(highlighted.values()));
  }
}
