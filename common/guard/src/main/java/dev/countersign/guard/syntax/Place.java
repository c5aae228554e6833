package dev.countersign.guard.syntax;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node together with where it stands in its statement.
 *
 * @param field the parent's field that holds it
 * @param index its position, if that field is a list
 */
public record Place(Node node, String field, int index, @Nullable Place parent) {
  /** Every node of a statement, each after the nodes within it. */
  public static List<Place> all(Node statement) {
    List<Place> places = new ArrayList<>();
    new Place(statement, "", 0, null).addTo(places);
    return places;
  }

  private void addTo(List<Place> places) {
    // Each column of (a, b) = (...) repeats the same source.
    if (!node.is("MultiAssignRef") || node.number("colno") == 1) {
      Map<String, Integer> seen = new HashMap<>();
      node.forEachChild(
          (name, child) ->
              new Place(child, name, seen.merge(name, 1, Integer::sum) - 1, this).addTo(places));
    }
    places.add(this);
  }

  /** Its parent. The statement itself has none. */
  public Place up() {
    return Objects.requireNonNull(parent);
  }

  /** This place, then each one around it. */
  public Stream<Place> outwards() {
    return Stream.iterate(this, Objects::nonNull, place -> place.parent);
  }
}
