package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.UndoConflict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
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
  /** Moves that one {@link TableWrite} can make. */
  private record Group(
      TableWrite.Kind kind, UndoTable table, List<String> match, List<String> set) {}

  /** The moves of one statement. Those of a cycle of foreign keys fail if they are taken apart. */
  private record Step(List<Move> moves, boolean indivisible) {}

  private final Map<QualifiedName, List<Move>> byTable = new LinkedHashMap<>();
  private final Map<QualifiedName, Integer> depths = new HashMap<>();
  private final Map<Move, Group> groups = new HashMap<>();
  private final Set<Move> left = new LinkedHashSet<>();
  private final Comparator<Group> preferred;
  private final TreeMap<Group, List<Move>> ready;
  private final List<Step> steps = new ArrayList<>();
  private final Map<Track, UndoConflict> impossible = new HashMap<>();

  Schedule(List<Reversal> reversals) {
    Map<Group, Integer> numbers = new HashMap<>();
    preferred =
        Comparator.comparing(Group::kind)
            .thenComparingInt(
                group ->
                    group.kind() == TableWrite.Kind.DELETE
                        ? -depth(group.table())
                        : depth(group.table()))
            .thenComparingInt(
                group ->
                    numbers.getOrDefault(group, 0)
                        * (group.kind() == TableWrite.Kind.INSERT ? 1 : -1));
    ready = new TreeMap<>(preferred);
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
      boolean cycle = ready.isEmpty();
      List<Move> moves = (cycle ? cycles() : nextGroup()).stream().filter(this::isMade).toList();
      if (!moves.isEmpty()) {
        steps.add(new Step(moves, cycle && !onlyUpdates(moves)));
      }
    }
  }

  /** In order. The writes of one statement run in their order too. */
  List<List<TableWrite>> statements() {
    return steps.stream().map(step -> writes(step.moves())).toList();
  }

  /** A statement for each row. Updates go from last to first, the order that they can return in. */
  List<List<TableWrite>> rowByRow() {
    List<List<TableWrite>> statements = new ArrayList<>();
    for (Step step : steps) {
      List<Move> moves = new ArrayList<>(step.moves());
      if (onlyUpdates(moves)) {
        Collections.reverse(moves);
      }
      if (step.indivisible()) {
        statements.add(writes(moves));
      } else {
        moves.forEach(move -> statements.add(writes(List.of(move))));
      }
    }
    return statements;
  }

  /** What no statement of this role could do. */
  Map<Track, UndoConflict> impossible() {
    return impossible;
  }

  private static boolean onlyUpdates(List<Move> moves) {
    return moves.stream().allMatch(move -> move.reversal.kind() == TableWrite.Kind.UPDATE);
  }

  /** How many foreign keys lie above a table. It orders rows whose values do not show their tie. */
  private int depth(UndoTable table) {
    Integer depth = depths.putIfAbsent(table.name(), 0);
    if (depth == null) {
      depth = 0;
      for (UndoTable.Link link : table.links()) {
        List<Move> above = byTable.get(link.parent());
        if (above != null) {
          depth = Math.max(depth, depth(above.get(0).reversal.table()) + 1);
        }
      }
      depths.put(table.name(), depth);
    }
    return depth;
  }

  private static Group groupOf(Move move) {
    Reversal reversal = move.reversal;
    UndoTable table = reversal.table();
    boolean unchecked =
        reversal.kind() == TableWrite.Kind.INSERT
            && !(table.hasKey() && table.rights().read().containsAll(reversal.match()));
    return new Group(
        reversal.kind(),
        table,
        unchecked ? List.of() : reversal.match(),
        reversal.columns().stream().filter(each -> !move.followed.contains(each)).toList());
  }

  private void checkRights(Move move, Group group) {
    UndoTable table = group.table();
    UndoTable.Rights rights = table.rights();
    boolean inserts = group.kind() == TableWrite.Kind.INSERT;
    List<String> denied =
        group.set().stream()
            .filter(each -> !(inserts ? rights.insert() : rights.update()).contains(each))
            .toList();
    List<String> fixed =
        group.set().stream().filter(each -> !inserts && !table.canUpdate(each)).toList();
    Track track = move.reversal.track();
    if (!denied.isEmpty()
        || (group.kind() == TableWrite.Kind.DELETE && !rights.delete() && !move.swept)) {
      impossible.put(
          track,
          PlanComparison.describe(
              UndoConflict.Kind.NOT_PERMITTED, track, inserts ? List.of() : denied));
    } else if (!fixed.isEmpty()) {
      impossible.put(
          track, PlanComparison.describe(UndoConflict.Kind.ALWAYS_IDENTITY, track, fixed));
    }
  }

  /** Whether a statement makes the move. The others are impossible, or left to a cascade. */
  private boolean isMade(Move move) {
    Group group = group(move);
    return !impossible.containsKey(move.reversal.track())
        && (group.kind() == TableWrite.Kind.DELETE
            ? group.table().rights().delete()
            : !group.set().isEmpty());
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
          if (first.getKey().kind() != TableWrite.Kind.UPDATE
              && group(later).equals(first.getKey())) {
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
  private List<Move> cycles() {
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
    Set<Move> cycles = new LinkedHashSet<>(left);
    for (Move end = ends.poll(); end != null; end = ends.poll()) {
      cycles.remove(end);
      for (Move move : earlier.getOrDefault(end, List.of())) {
        if (awaited.merge(move, -1, Integer::sum) == 0) {
          ends.add(move);
        }
      }
    }
    left.removeAll(cycles);
    for (Move move : cycles) {
      for (Move later : move.next) {
        if (--later.waiting == 0 && left.contains(later)) {
          enqueue(later);
        }
      }
    }
    return List.copyOf(cycles);
  }

  private List<TableWrite> writes(List<Move> moves) {
    Map<Group, TableWrite> writes = new TreeMap<>(preferred);
    for (Move move : moves) {
      TableWrite write =
          writes.computeIfAbsent(
              group(move),
              group ->
                  new TableWrite(
                      group.kind(),
                      group.table(),
                      group.match(),
                      group.set(),
                      new ArrayList<>(),
                      new ArrayList<>(),
                      new ArrayList<>()));
      write.found().add(move.found().project(write.match()));
      write.wanted().add(move.reversal.wanted(write.set()));
      write.tracks().add(move.reversal.track());
    }
    return List.copyOf(writes.values());
  }
}
