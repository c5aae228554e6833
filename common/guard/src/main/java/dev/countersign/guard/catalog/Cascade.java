package dev.countersign.guard.catalog;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/**
 * What a statement deletes and overwrites, itself and through the actions of foreign keys. A
 * partition goes by its root's name. What triggers write is not known here.
 */
public final class Cascade {
  /** A foreign key, with the tables at its two ends. */
  record Link(Relation child, Relation.ForeignKey key, Relation parent) {}

  private final Set<QualifiedName> deleted;
  private final Set<ColumnName> updated;

  public Cascade(Catalog catalog, Set<QualifiedName> deletes, Set<ColumnName> updates) {
    deleted = new HashSet<>(deletes);
    updated = new HashSet<>(updates);
    Deque<QualifiedName> pending = new ArrayDeque<>(deletes);
    updates.stream().map(ColumnName::table).distinct().forEach(pending::add);
    while (!pending.isEmpty()) {
      for (Link link : catalog.linksTo(pending.remove())) {
        if (follow(link)) {
          pending.add(link.child().root());
        }
      }
    }
  }

  public Set<QualifiedName> deleted() {
    return Set.copyOf(deleted);
  }

  public Set<ColumnName> updated() {
    return Set.copyOf(updated);
  }

  /** Returns whether it reached anything new. */
  private boolean follow(Link link) {
    Relation.ForeignKey key = link.key();
    QualifiedName parent = link.parent().root();
    QualifiedName child = link.child().root();
    boolean onDelete = key.actsOnDelete() && deleted.contains(parent);
    boolean onUpdate =
        key.actsOnUpdate()
            && key.targetColumns().stream()
                .anyMatch(column -> updated.contains(new ColumnName(parent, column)));
    boolean deletes = onDelete && key.onDelete().equals("cascade");
    boolean grew = deletes && deleted.add(child);
    if (onUpdate || (onDelete && !deletes)) {
      for (String column : key.columns()) {
        grew |= updated.add(new ColumnName(child, column));
      }
    }
    return grew;
  }
}
