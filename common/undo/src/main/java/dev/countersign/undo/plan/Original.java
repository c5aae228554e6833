package dev.countersign.undo.plan;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Change;
import java.util.List;
import java.util.Set;

/**
 * One committed proposal that is to be undone.
 *
 * @param diverted whether a trigger may have written in place of one of its statements, as behind
 *     an INSTEAD OF view or in a soft delete. The undo does not fire that trigger again.
 * @param behind the tables that hold the rows which such a statement meant
 */
public record Original(List<Change> changes, boolean diverted, Set<QualifiedName> behind) {}
