package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import java.util.List;
import java.util.Set;

/**
 * A column whose new values may differ at commit. The components' names are stored, and must stay.
 *
 * @param meanings where the differing values may come from
 * @param steady hashes of the values, and of the tokens within values, that both dry runs gave;
 *     these stay exact
 * @param stamp whether no statement assigns the column, so that its old value does not matter
 *     either
 */
public record VolatileColumn(
    ColumnName column, List<ValueOrigin> meanings, Set<Long> steady, boolean stamp) {}
