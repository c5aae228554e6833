package dev.countersign.guard.catalog;

import dev.countersign.model.policy.Tenancy;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A foreign key whose action can change a row of another tenant or workspace. Such actions ignore
 * row-level security, so a key is safe only if it includes the tenant and workspace columns.
 *
 * @param parents the oids of the table that it refers to, and of that table's partitions
 * @param children the same for the table that it changes
 */
public record CrossingKey(List<Long> parents, List<Long> children, boolean actsOnUpdate) {

  static List<CrossingKey> all(AgentView view) {
    Catalog catalog = view.catalog();
    return catalog
        .links()
        .filter(link -> crosses(link, view))
        .map(
            link ->
                new CrossingKey(
                    catalog.family(link.parent()).stream().map(Relation::oid).toList(),
                    catalog.family(link.child()).stream().map(Relation::oid).toList(),
                    link.key().actsOnUpdate()))
        .toList();
  }

  private static boolean crosses(Cascade.Link link, AgentView view) {
    List<Tenancy.Table> above = view.walls(link.parent());
    return view.walls(link.child()).stream()
        .anyMatch(
            wall ->
                above.stream()
                    .noneMatch(
                        other ->
                            pairs(link.key(), view.wallColumns(wall), view.wallColumns(other))));
  }

  /** Whether the key makes each of the child's wall columns equal to the parent's. */
  private static boolean pairs(Relation.ForeignKey key, List<String> child, List<String> parent) {
    return child.size() <= parent.size()
        && IntStream.range(0, child.size())
            .allMatch(
                i -> {
                  int at = key.columns().indexOf(child.get(i));
                  return at >= 0 && key.targetColumns().get(at).equals(parent.get(i));
                });
  }
}
