package dev.countersign.undo.plan;

import dev.countersign.model.Row;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the recorded row that a row refers to by a foreign key. */
final class Parents {
  private final Collection<Track> tracks;
  private final Function<Track, @Nullable Row> side;
  private final Map<UndoTable.Link, Map<List<String>, Track>> byKey = new HashMap<>();

  private Parents(Collection<Track> tracks, Function<Track, @Nullable Row> side) {
    this.tracks = tracks;
    this.side = side;
  }

  /** Looks among the rows as they were before the proposals. */
  static Parents before(Collection<Track> tracks) {
    return new Parents(tracks, track -> track.first);
  }

  /** Looks among the rows as they were committed. */
  static Parents committed(Collection<Track> tracks) {
    return new Parents(tracks, track -> track.last);
  }

  @Nullable Track of(@Nullable Row child, UndoTable.Link link) {
    return byKey.computeIfAbsent(link, this::index).get(Cells.key(child, link.columns()));
  }

  private Map<List<String>, Track> index(UndoTable.Link link) {
    Map<List<String>, Track> index = new HashMap<>();
    for (Track track : tracks) {
      List<String> key =
          track.table.name().equals(link.parent())
              ? Cells.key(side.apply(track), link.parentColumns())
              : null;
      if (key != null) {
        index.put(key, track);
      }
    }
    return index;
  }
}
