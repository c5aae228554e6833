package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.TableShape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Gathers reversals into as few statements as their dependencies allow.
 *
 * <p>PostgreSQL checks foreign keys at the end of a statement. So rows that refer to others of
 * their own table share one, and so do the rows of a cycle, whatever their tables.
 */
final class Schedule {
  /** Moves that one {@link Write} can make. */
  private record Group(
      Write.Kind kind, QualifiedName table, List<String> match, List<String> set) {}

  private final Map<QualifiedName, UndoTable> tables;
  private final Map<QualifiedName, Integer> depths = new HashMap<>();
  private final Map<Move, Group> groups = new HashMap<>();
  private final Set<Move> left = new LinkedHashSet<>();
  private final Comparator<Group> preferred;
  private final TreeMap<Group, List<Move>> ready;
  private final List<List<Write>> statements = new ArrayList<>();
  private final Set<UndoConflict> conflicts = new LinkedHashSet<>();

  Schedule(List<Reversal> reversals, Map<QualifiedName, UndoTable> tables) {
    this.tables = tables;
    Map<Group, Integer> numbers = new HashMap<>();
    preferred =
        Comparator.comparing(Group::kind)
            .thenComparingInt(
                group ->
                    group.kind() == Write.Kind.DELETE
                        ? -depth(group.table())
                        : depth(group.table()))
            .thenComparingInt(
                group ->
                    numbers.getOrDefault(group, 0) * (group.kind() == Write.Kind.INSERT ? 1 : -1));
    ready = new TreeMap<>(preferred);
    Map<QualifiedName, List<Move>> byTable = new LinkedHashMap<>();
    for (Reversal reversal : reversals) {
      Move move = new Move(reversal);
      left.add(move);
      byTable.computeIfAbsent(reversal.table().name(), any -> new ArrayList<>()).add(move);
    }
    Dependencies.connect(byTable);
    Map<Group, Group> known = new HashMap<>();
    for (Move move : left) {
      Group group = known.computeIfAbsent(groupOf(move), any -> any);
      numbers.putIfAbsent(group, numbers.size());
      groups.put(move, group);
      checkRights(move, group);
    }
    left.stream().filter(move -> move.waiting == 0).forEach(this::enqueue);
    while (!left.isEmpty()) {
      emit(ready.isEmpty() ? knot() : nextGroup());
    }
    if (tables.values().stream().anyMatch(table -> table.triggers().any())) {
      settle(reversals);
    }
  }

  /** In order. The writes of one statement run in their order too. */
  List<List<Write>> statements() {
    return statements;
  }

  /** What no statement of this role could do. */
  List<UndoConflict> conflicts() {
    return List.copyOf(conflicts);
  }

  /** How many foreign keys lie above a table. It orders rows whose values do not show their tie. */
  private int depth(QualifiedName name) {
    Integer depth = depths.putIfAbsent(name, 0);
    if (depth == null) {
      depth = 0;
      for (UndoTable.Link link : Objects.requireNonNull(tables.get(name)).links()) {
        if (tables.containsKey(link.parent())) {
          depth = Math.max(depth, depth(link.parent()) + 1);
        }
      }
      depths.put(name, depth);
    }
    return depth;
  }

  private static Group groupOf(Move move) {
    Reversal reversal = move.reversal;
    UndoTable table = reversal.table();
    List<String> key = table.shape().key();
    List<String> match =
        table.hasKey()
            ? key
            : table.columns(
                column ->
                    UndoTable.isStored(column) && table.rights().read().contains(column.name()));
    return switch (reversal.operation()) {
      case INSERT ->
          new Group(
              Write.Kind.INSERT,
              table.name(),
              table.rights().read().containsAll(key) ? key : List.of(),
              table.columns(UndoTable::isStored));
      case DELETE -> new Group(Write.Kind.DELETE, table.name(), match, List.of());
      case UPDATE ->
          new Group(
              Write.Kind.UPDATE,
              table.name(),
              match,
              reversal.restored().stream().filter(each -> !move.followed.contains(each)).toList());
    };
  }

  private void checkRights(Move move, Group group) {
    UndoTable table = move.reversal.table();
    UndoTable.Rights rights = table.rights();
    boolean permitted =
        switch (move.reversal.operation()) {
          case INSERT -> rights.insert();
          case DELETE -> rights.delete() || move.swept;
          case UPDATE -> rights.update().containsAll(group.set());
        };
    boolean update = group.kind() == Write.Kind.UPDATE;
    if (!permitted) {
      conflicts.add(
          UndoConflict.ofTable(
              UndoConflict.Kind.NOT_PERMITTED,
              table.name(),
              group.set().stream()
                  .filter(each -> update && !rights.update().contains(each))
                  .toList()));
    }
    List<String> fixed =
        table.columns(
            column ->
                update
                    && column.filling() == TableShape.Filling.ALWAYS_IDENTITY
                    && group.set().contains(column.name()));
    if (!fixed.isEmpty()) {
      conflicts.add(move.reversal.conflict(UndoConflict.Kind.ALWAYS_IDENTITY, fixed));
    }
  }

  private Group group(Move move) {
    return Objects.requireNonNull(groups.get(move));
  }

  private void enqueue(Move move) {
    ready.computeIfAbsent(group(move), any -> new ArrayList<>()).add(move);
  }

  /** Updates within one statement have no order, so those that wait for each other stay apart. */
  private List<Move> nextGroup() {
    Map.Entry<Group, List<Move>> first = ready.pollFirstEntry();
    List<Move> moves = first.getValue();
    for (int i = 0; i < moves.size(); i++) {
      left.remove(moves.get(i));
      for (Move later : moves.get(i).next) {
        if (--later.waiting == 0 && left.contains(later)) {
          if (first.getKey().kind() != Write.Kind.UPDATE && group(later).equals(first.getKey())) {
            moves.add(later);
          } else {
            enqueue(later);
          }
        }
      }
    }
    return moves;
  }

  /** When all that is left waits: the moves that lie on a cycle, or between two. */
  private List<Move> knot() {
    Map<Move, List<Move>> earlier = new HashMap<>();
    Map<Move, Integer> awaited = new HashMap<>();
    Deque<Move> ends = new ArrayDeque<>();
    for (Move move : left) {
      move.next.forEach(
          later -> earlier.computeIfAbsent(later, any -> new ArrayList<>(1)).add(move));
      awaited.put(move, move.next.size());
      if (move.next.isEmpty()) {
        ends.add(move);
      }
    }
    Set<Move> knot = new LinkedHashSet<>(left);
    for (Move end = ends.poll(); end != null; end = ends.poll()) {
      knot.remove(end);
      for (Move move : earlier.getOrDefault(end, List.of())) {
        if (awaited.merge(move, -1, Integer::sum) == 0) {
          ends.add(move);
        }
      }
    }
    left.removeAll(knot);
    for (Move move : knot) {
      for (Move later : move.next) {
        if (--later.waiting == 0 && left.contains(later)) {
          enqueue(later);
        }
      }
    }
    return List.copyOf(knot);
  }

  private void emit(List<Move> moves) {
    Map<Group, Write> writes = new HashMap<>();
    for (Move move : moves) {
      Group group = group(move);
      boolean leftToCascade =
          group.kind() == Write.Kind.DELETE
              ? !move.reversal.table().rights().delete()
              : group.set().isEmpty();
      if (!leftToCascade) {
        add(
            writes,
            group,
            move.found(),
            Objects.requireNonNullElse(move.reversal.to(), move.reversal.row()));
      }
    }
    if (!writes.isEmpty()) {
      statements.add(
          writes.entrySet().stream()
              .sorted(Map.Entry.comparingByKey(preferred))
              .map(Map.Entry::getValue)
              .toList());
    }
  }

  private void add(Map<Group, Write> writes, Group group, Row found, Row wanted) {
    Write write =
        writes.computeIfAbsent(
            group,
            any ->
                new Write(
                    group.kind(),
                    Objects.requireNonNull(tables.get(group.table())),
                    group.match(),
                    group.set(),
                    new ArrayList<>(),
                    new ArrayList<>()));
    write.found().add(found.project(group.match()));
    write.wanted().add(wanted.project(group.set()));
  }

  /**
   * An order comes back with its total, and then a trigger adds each of its lines to that again.
   * The last statements set such cells to what they were.
   */
  private void settle(List<Reversal> reversals) {
    Map<Group, Write> writes = new LinkedHashMap<>();
    for (Reversal reversal : reversals) {
      UndoTable table = reversal.table();
      Row to = reversal.to();
      List<String> key = table.shape().key();
      if (to == null || !table.hasKey() || !table.rights().read().containsAll(key)) {
        continue;
      }
      List<String> set =
          table.columns(
              column ->
                  reversal.exact().contains(column.name())
                      && !key.contains(column.name())
                      && column.kind() != TableShape.Kind.TIME
                      && column.filling() != TableShape.Filling.ALWAYS_IDENTITY
                      && table.rights().read().contains(column.name())
                      && table.rights().update().contains(column.name()));
      if (!set.isEmpty()) {
        add(writes, new Group(Write.Kind.SETTLE, table.name(), key, set), to, to);
      }
    }
    writes.values().forEach(write -> statements.add(List.of(write)));
  }
}
