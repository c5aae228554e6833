package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out, row by row, which moves the foreign keys and unique indexes want first. */
final class Dependencies {
  /** The moves that bring each value of some columns into a table, and that take it out. */
  private record Traffic(Map<List<String>, Move> bringing, Map<List<String>, Move> removing) {
    static Traffic of(List<Move> moves, List<String> columns) {
      Traffic traffic = new Traffic(new HashMap<>(), new HashMap<>());
      for (Move move : moves) {
        if (changes(move, columns)) {
          note(traffic.bringing, Cells.key(move.reversal.to(), columns), move);
          note(traffic.removing, Cells.key(move.reversal.from(), columns), move);
        }
      }
      return traffic;
    }

    private static void note(
        Map<List<String>, Move> moves, @Nullable List<String> values, Move move) {
      if (values != null) {
        moves.put(values, move);
      }
    }
  }

  /** One foreign key, with the moves at both of its ends. */
  private record Tie(UndoTable.Link link, List<Move> children, Traffic parents) {}

  private Dependencies() {}

  static void connect(Map<QualifiedName, List<Move>> byTable) {
    List<Tie> ties =
        byTable.values().stream()
            .flatMap(
                moves ->
                    moves.get(0).reversal.table().links().stream()
                        .filter(link -> byTable.containsKey(link.parent()))
                        .map(
                            link ->
                                new Tie(
                                    link,
                                    moves,
                                    Traffic.of(
                                        byTable.getOrDefault(link.parent(), List.of()),
                                        link.parentColumns()))))
            .toList();
    ties.stream().filter(tie -> tie.link().cascadesUpdate()).forEach(Dependencies::findFollowers);
    ties.forEach(Dependencies::connect);
    for (List<Move> moves : byTable.values()) {
      for (List<String> unique : moves.get(0).reversal.table().uniques()) {
        Traffic traffic = Traffic.of(moves, unique);
        for (Move move : moves) {
          Move holder =
              changes(move, unique)
                  ? traffic.removing().get(Cells.key(move.reversal.to(), unique))
                  : null;
          if (holder != null) {
            mover(holder, unique).precede(mover(move, unique));
          }
        }
      }
    }
  }

  /** A child that took its parent's new key gets the old one back from the same cascade. */
  private static void findFollowers(Tie tie) {
    List<String> columns = tie.link().columns();
    for (Move child : tie.children()) {
      Move parent = tie.parents().removing().get(Cells.key(child.reversal.from(), columns));
      if (parent != null
          && child.reversal.kind() == TableWrite.Kind.UPDATE
          && parent.equals(tie.parents().bringing().get(Cells.key(child.reversal.to(), columns)))) {
        child.followed =
            Stream.concat(child.followed.stream(), columns.stream()).distinct().toList();
        if (!parent.equals(child)) {
          child.leader = parent;
          parent.precede(child);
        }
      }
    }
  }

  private static void connect(Tie tie) {
    UndoTable.Link link = tie.link();
    for (Move child : tie.children()) {
      if (!changes(child, link.columns()) || child.followed.containsAll(link.columns())) {
        continue;
      }
      Move needed = tie.parents().bringing().get(Cells.key(child.reversal.to(), link.columns()));
      if (needed != null) {
        needed.precede(child);
      }
      Move left = tie.parents().removing().get(Cells.key(child.reversal.from(), link.columns()));
      if (left != null) {
        child.precede(mover(left, link.parentColumns()));
        child.swept |= link.cascadesDelete() && left.reversal.to() == null;
      }
    }
  }

  /** The move at whose turn these columns of a row change: its own, or the one that it follows. */
  private static Move mover(Move move, List<String> columns) {
    Move first = move;
    if (!Collections.disjoint(move.followed, columns)) {
      Set<Move> seen = new HashSet<>();
      while (first.leader != null && seen.add(first)) {
        first = first.leader;
      }
    }
    return first;
  }

  private static boolean changes(Move move, Collection<String> columns) {
    Reversal reversal = move.reversal;
    return reversal.from() == null
        || reversal.to() == null
        || (reversal.kind() == TableWrite.Kind.UPDATE
            && !Collections.disjoint(reversal.columns(), columns));
  }
}
