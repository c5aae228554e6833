package dev.countersign.guard.catalog;

import dev.countersign.model.QualifiedName;
import java.util.List;

/**
 * A type. All but its name and origin describe what lies under its arrays and domains.
 *
 * @param probing whether reading a value of it looks a name up, as {@code regclass} does
 * @param relation the table or view whose row type it is, or 0
 * @param fields the attributes of a composite type that stands alone
 * @param rewrites whether adding such a column rewrites a table: a domain with constraints or a
 *     volatile default
 * @param functions the users' functions that a cast to it may run: its casts', and a domain's
 *     checks'
 */
public record DataType(
    QualifiedName name,
    Origin origin,
    boolean probing,
    boolean uuid,
    long relation,
    List<String> fields,
    boolean rewrites,
    List<Long> functions) {}
