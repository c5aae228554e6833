package dev.countersign.guard.analysis;

import dev.countersign.model.QualifiedName;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the guard learned of a statement that passed, apart from its text.
 *
 * @param writes whether it holds DML or DDL at any depth
 * @param reachesOutside whether its commit may set off a trigger that is allowed to reach outside
 * @param draws whether it has any {@link DrawSites}
 * @param relations the tables and views that it names
 * @param ddlTarget the table that a schema change makes or alters
 * @param jsonParameters the indexes of the tokens that are parameters and become JSON values
 */
record Analysis(
    String commandTag,
    boolean returnsRows,
    boolean writes,
    boolean reachesOutside,
    MaskedResult masked,
    Provenance provenance,
    boolean draws,
    Set<QualifiedName> relations,
    @Nullable QualifiedName ddlTarget,
    Set<Integer> jsonParameters) {}
