package dev.countersign.model.highlight;

import org.jspecify.annotations.Nullable;

/**
 * A changed row that is unlike the others.
 *
 * @param ordinal its place in the effect
 * @param column the column in which it differs; null if it differs as a whole
 * @param reason a plain sentence without its full stop
 * @param score the higher, the more unusual
 */
public record Highlight(int ordinal, @Nullable String column, String reason, double score) {}
