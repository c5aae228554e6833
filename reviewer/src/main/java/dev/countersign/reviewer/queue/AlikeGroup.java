package dev.countersign.reviewer.queue;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reversibility;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.highlight.ColumnRoles;
import dev.countersign.model.highlight.Highlight;
import dev.countersign.model.highlight.Highlights;
import dev.countersign.model.highlight.Series;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.Verification;
import dev.countersign.reviewer.text.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waiting proposals of one shape: one agent makes the same kinds of change under the same terms.
 *
 * @param usual those that can be decided together
 * @param unusual those that differ from the rest, most unusual first; each is decided by itself
 * @param kinds what the usual ones' rows have in common, and in what they differ
 */
public record AlikeGroup(List<Waiting> usual, List<Unusual> unusual, List<RowKind> kinds) {
  /** A proposal that is set apart, and why. */
  public record Unusual(Waiting waiting, String reason) {}

  /**
   * The rows of one table, operation and set of changed columns.
   *
   * @param same the changed columns that are alike in all of them, and so in {@code sample}
   * @param differing the other changed columns
   * @param ranges for those that are amounts, a phrase such as "amount from 55 to 74"
   */
  public record RowKind(
      Change sample, List<String> same, List<String> differing, List<String> ranges) {}

  private record RowShape(
      QualifiedName table, Operation operation, boolean sideEffect, List<String> changed) {
    static RowShape of(Change change) {
      return new RowShape(
          change.table(), change.operation(), change.sideEffect(), change.changed());
    }
  }

  private record Shape(
      String agent,
      @Nullable String tenant,
      @Nullable String workspace,
      Optional<String> whyReviewed,
      Optional<Reversibility.Verdict> reversible,
      Set<RowShape> rows) {}

  /** In the order of each group's first proposal. One that is like no other is a group of one. */
  static List<AlikeGroup> of(List<Waiting> queue, Function<QualifiedName, ColumnRoles> rolesOf) {
    Map<Object, List<Waiting>> shapes = new LinkedHashMap<>();
    for (Waiting waiting : queue) {
      Submission asked = waiting.proposal().submission();
      // A job's rows are only a sample of what it will change.
      boolean alone = waiting.changes().isEmpty() || asked.isUndo() || asked.job() != null;
      shapes
          .computeIfAbsent(
              alone ? waiting.proposal().id() : shape(waiting), any -> new ArrayList<>())
          .add(waiting);
    }
    return shapes.values().stream().map(members -> group(members, rolesOf)).toList();
  }

  public int size() {
    return usual.size() + unusual.size();
  }

  /** Any member stands for the group in a link or a heading. */
  public Waiting first() {
    return usual.isEmpty() ? unusual.get(0).waiting() : usual.get(0);
  }

  public int rows() {
    return usual.stream().mapToInt(each -> each.changes().size()).sum();
  }

  /** The columns that must be shown for this row, since they are not the same in all. */
  public List<String> differing(Change change) {
    return kinds.stream()
        .filter(kind -> RowShape.of(kind.sample()).equals(RowShape.of(change)))
        .findFirst()
        .map(RowKind::differing)
        .orElse(change.changed());
  }

  boolean has(UUID id) {
    return Stream.concat(usual.stream(), unusual.stream().map(Unusual::waiting))
        .anyMatch(each -> each.proposal().id().equals(id));
  }

  private static Shape shape(Waiting waiting) {
    Agent agent = waiting.proposal().agent();
    return new Shape(
        agent.name(),
        agent.tenant(),
        agent.workspace(),
        waiting.proposal().verification().map(Verification::review).map(ReviewTerms::why),
        waiting.proposal().reversible().map(Reversibility::verdict),
        waiting.changes().stream().map(RowShape::of).collect(Collectors.toSet()));
  }

  /** The members' rows are scored together, as if they were one effect. */
  private static AlikeGroup group(
      List<Waiting> members, Function<QualifiedName, ColumnRoles> rolesOf) {
    if (members.size() == 1) {
      return new AlikeGroup(members, List.of(), List.of());
    }
    List<Change> rows = new ArrayList<>();
    List<Waiting> owners = new ArrayList<>();
    for (Waiting member : members) {
      rows.addAll(member.changes());
      owners.addAll(Collections.nCopies(member.changes().size(), member));
    }
    Map<UUID, Unusual> unusual = new LinkedHashMap<>();
    for (Highlight highlight : Highlights.of(rows, rolesOf)) {
      Waiting owner = owners.get(highlight.ordinal());
      unusual.putIfAbsent(owner.proposal().id(), new Unusual(owner, highlight.reason()));
    }
    for (Waiting member : members) {
      if (member.proposal().revision() > 1) {
        unusual.putIfAbsent(
            member.proposal().id(), new Unusual(member, "it has come back as a new revision"));
      }
    }
    List<Waiting> usual =
        members.stream().filter(each -> !unusual.containsKey(each.proposal().id())).toList();
    List<RowKind> kinds =
        usual.stream()
            .flatMap(each -> each.changes().stream())
            .collect(Collectors.groupingBy(RowShape::of, LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .map(alike -> kind(alike, rolesOf.apply(alike.get(0).table())))
            .toList();
    return new AlikeGroup(usual, List.copyOf(unusual.values()), kinds);
  }

  private static RowKind kind(List<Change> rows, ColumnRoles roles) {
    Change sample = rows.get(0);
    List<String> same = new ArrayList<>();
    List<String> differing = new ArrayList<>();
    List<String> ranges = new ArrayList<>();
    for (String column : sample.changed()) {
      if (rows.stream().allMatch(row -> isAlike(row, sample, column, roles))) {
        same.add(column);
        continue;
      }
      differing.add(column);
      Series values =
          Series.of(rows.stream().map(Change::row).toList(), column, roles.type(column));
      List<BigDecimal> amounts =
          IntStream.range(0, values.size())
              .mapToObj(values::number)
              .filter(Objects::nonNull)
              .sorted()
              .toList();
      BigDecimal sum = values.sum();
      if (sum != null && !amounts.isEmpty()) {
        ranges.add(
            "%s from %s to %s, %s in all"
                .formatted(
                    column,
                    Words.amount(amounts.get(0)),
                    Words.amount(amounts.get(amounts.size() - 1)),
                    Words.amount(sum)));
      }
    }
    return new RowKind(sample, same, differing, ranges);
  }

  /**
   * A masked value is never known to be alike. Values that are set at commit are, unless they are
   * times whose distance from their proposal could differ by a day.
   */
  private static boolean isAlike(Change one, Change other, String column, ColumnRoles roles) {
    if (one.setAtCommit().contains(column) && other.setAtCommit().contains(column)) {
      Series both = Series.of(List.of(one.row(), other.row()), column, roles.type(column));
      return both.type() != Series.Type.TIME || !(Math.abs(both.measure(0) - both.measure(1)) >= 1);
    }
    Row before = one.before();
    Row otherBefore = other.before();
    return !Row.MASKED.equals(one.row().get(column))
        && Objects.equals(one.row().get(column), other.row().get(column))
        && (before == null
            || otherBefore == null
            || Objects.equals(before.get(column), otherBefore.get(column)));
  }
}
