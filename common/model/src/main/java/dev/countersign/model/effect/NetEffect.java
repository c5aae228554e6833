package dev.countersign.model.effect;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Folds what the capture triggers saw into the net change of each row.
 *
 * <p>Nested triggers are captured out of order and keys can change, so neither can link a row's
 * writes. Whole-row images can: each write is an edge from one image to the next, and a row's
 * history is a path from an image that more writes leave than reach.
 */
public final class NetEffect {
  /** One firing of a capture trigger. */
  private static final class Write {
    final int order;
    final @Nullable Row before;
    final @Nullable Row after;
    final boolean byTrigger;
    @Nullable Write sibling;

    Write(int order, @Nullable Row before, @Nullable Row after, boolean byTrigger) {
      this.order = order;
      this.before = before;
      this.after = after;
      this.byTrigger = byTrigger;
    }
  }

  /** A row image, with the unused writes that leave it. */
  private static final class Image {
    int surplus;
    @Nullable Write leaving;
  }

  /** One row's writes, first to last. */
  private record Path(List<Write> writes) {
    @Nullable Row before() {
      return writes.get(0).before;
    }

    @Nullable Row after() {
      return writes.get(writes.size() - 1).after;
    }
  }

  private record Ordered(int order, Change change) {}

  private final Map<QualifiedName, TableShape> shapes = new LinkedHashMap<>();
  private final Map<QualifiedName, List<Write>> writes = new HashMap<>();
  private int count;

  /** {@code byTrigger} is whether a statement inside one of the user's triggers made the write. */
  public void add(TableShape table, @Nullable Row before, @Nullable Row after, boolean byTrigger) {
    if (!Objects.equals(before, after)) {
      shapes.putIfAbsent(table.name(), table);
      writes
          .computeIfAbsent(table.name(), name -> new ArrayList<>())
          .add(new Write(count++, before, after, byTrigger));
    }
  }

  /** {@code targets} are the tables that the statements named. */
  public Effect build(Set<QualifiedName> targets) {
    List<Ordered> changes = new ArrayList<>();
    for (TableShape table : shapes.values()) {
      boolean sideEffect = !targets.contains(table.name());
      for (Path path : rejoin(table, paths(Objects.requireNonNull(writes.get(table.name()))))) {
        if (!Objects.equals(path.before(), path.after())) {
          changes.add(new Ordered(path.writes().get(0).order, change(table, path, sideEffect)));
        }
      }
    }
    changes.sort(Comparator.comparingInt(Ordered::order));
    return new Effect(changes.stream().map(Ordered::change).toList(), Map.copyOf(shapes));
  }

  private static List<Path> paths(List<Write> writes) {
    Map<Row, Image> images = new HashMap<>();
    for (int i = writes.size() - 1; i >= 0; i--) {
      Write write = writes.get(i);
      if (write.before != null) {
        Image from = images.computeIfAbsent(write.before, row -> new Image());
        from.surplus++;
        write.sibling = from.leaving;
        from.leaving = write;
      }
      if (write.after != null) {
        images.computeIfAbsent(write.after, row -> new Image()).surplus--;
      }
    }
    List<Path> paths = new ArrayList<>();
    for (Write write : writes) {
      Image from = write.before == null ? null : images.get(write.before);
      if (from == null) {
        paths.add(walk(write, images));
      } else if (from.surplus > 0) {
        from.surplus--;
        paths.add(walk(take(from), images));
      }
    }
    return paths;
  }

  /** Writes that no walk uses form cycles, which change nothing. */
  private static Path walk(@Nullable Write first, Map<Row, Image> images) {
    List<Write> path = new ArrayList<>(1);
    for (Write write = first;
        write != null;
        write =
            write.after == null ? null : take(Objects.requireNonNull(images.get(write.after)))) {
      path.add(write);
    }
    return new Path(path);
  }

  private static @Nullable Write take(Image image) {
    Write write = image.leaving;
    image.leaving = write == null ? null : write.sibling;
    return write;
  }

  /** A row that was deleted and then inserted under the same key is one row that changed. */
  private static List<Path> rejoin(TableShape table, List<Path> paths) {
    if (table.key().isEmpty()) {
      return paths;
    }
    Map<Row, Path> deleted = new LinkedHashMap<>();
    List<Path> joined = new ArrayList<>();
    for (Path path : paths) {
      Row before = path.before();
      if (before != null
          && (path.after() != null
              || deleted.putIfAbsent(before.project(table.key()), path) != null)) {
        joined.add(path);
      }
    }
    for (Path path : paths) {
      Row after = path.after();
      if (path.before() == null && after != null) {
        Path earlier = deleted.isEmpty() ? null : deleted.remove(after.project(table.key()));
        List<Write> both = new ArrayList<>(earlier == null ? List.of() : earlier.writes());
        both.addAll(path.writes());
        joined.add(new Path(both));
      }
    }
    joined.addAll(deleted.values());
    return joined;
  }

  private static Change change(TableShape table, Path path, boolean sideEffect) {
    Row before = path.before();
    Row after = path.after();
    Row known = Objects.requireNonNull(before != null ? before : after);
    Operation operation =
        before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
    List<String> changed = differing(before, after);
    boolean byTrigger = true;
    for (Write write : path.writes()) {
      byTrigger &= write.byTrigger;
    }
    List<String> triggerColumns = List.of();
    if (operation == Operation.UPDATE && (byTrigger || path.writes().size() > 1)) {
      List<String> left = new ArrayList<>(changed);
      path.writes().stream()
          .filter(write -> !write.byTrigger)
          .forEach(write -> left.removeAll(differing(write.before, write.after)));
      triggerColumns = List.copyOf(left);
    }
    return new Change(
        table.name(),
        operation,
        table.key().isEmpty() ? null : known.project(table.key()),
        before,
        after,
        changed,
        List.of(),
        sideEffect,
        byTrigger,
        triggerColumns);
  }

  private static List<String> differing(@Nullable Row before, @Nullable Row after) {
    if (before == null || after == null) {
      return Objects.requireNonNull(before == null ? after : before).columns();
    }
    List<String> columns = new ArrayList<>(2);
    for (int i = 0; i < before.columns().size(); i++) {
      if (!Objects.equals(before.get(i), after.get(i))) {
        columns.add(before.columns().get(i));
      }
    }
    return List.copyOf(columns);
  }
}
