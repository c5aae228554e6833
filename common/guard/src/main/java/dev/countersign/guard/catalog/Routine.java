package dev.countersign.guard.catalog;

import dev.countersign.model.QualifiedName;
import java.util.List;
import java.util.Set;

/**
 * One overload of a function or aggregate.
 *
 * @param volatility PostgreSQL's {@code provolatile}; for an aggregate, the worst of its parts
 * @param unary whether it can take one argument, and so be written as a field: {@code t.f}
 * @param probing whether it takes or returns a type that looks names up, such as {@code regclass}
 * @param columns its result's columns, if they have names of their own
 * @param polymorphic whether its result's columns depend on the call
 * @param roles the agents' roles that may execute it
 */
public record Routine(
    QualifiedName name,
    char volatility,
    Origin origin,
    boolean unary,
    boolean probing,
    List<String> columns,
    boolean polymorphic,
    Set<String> roles) {}
