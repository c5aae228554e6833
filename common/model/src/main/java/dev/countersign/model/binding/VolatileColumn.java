package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import java.util.List;
import java.util.Set;

/**
 * How one column's new values may differ at commit.
 *
 * @param steady hashes of the values, and of the tokens within values, that both dry runs gave;
 *     these stay exact
 * @param stamp whether no statement assigns the column, so that its old value does not matter
 *     either
 */
public record VolatileColumn(
    ColumnName column, List<ValueOrigin> meanings, Set<Long> steady, boolean stamp) {}
