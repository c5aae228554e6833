package dev.countersign.model.effect;

import org.jspecify.annotations.Nullable;

/**
 * What the verifier found out about a job. An approval binds the keys and the shape.
 *
 * @param keys the table's first and last key at that moment; null for a job that undoes another
 * @param work about how many keys lie between them, or how many batches there are to undo
 */
public record JobPlan(
    @Nullable KeyRange keys,
    JobShape shape,
    long work,
    long estimatedRows,
    long estimatedSeconds) {}
