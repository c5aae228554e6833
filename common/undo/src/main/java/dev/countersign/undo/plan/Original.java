package dev.countersign.undo.plan;

import dev.countersign.model.ColumnName;
import dev.countersign.model.effect.Change;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One committed proposal that is to be undone.
 *
 * @param assigned the columns that its statements gave a value, as far as that is known
 * @param renamed the present names of its recorded columns that have been renamed since
 */
public record Original(
    List<Change> changes, Set<ColumnName> assigned, Map<ColumnName, String> renamed) {}
