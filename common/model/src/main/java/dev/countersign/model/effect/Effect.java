package dev.countersign.model.effect;

import dev.countersign.model.QualifiedName;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** All that one run of a proposal changed, in the order in which the rows were first touched. */
public record Effect(List<Change> changes, Map<QualifiedName, TableShape> shapes) {
  public TableShape shape(QualifiedName table) {
    return Objects.requireNonNull(
        shapes.get(table), "an effect has the shape of each of its tables");
  }

  public int rows() {
    return changes.size();
  }
}
