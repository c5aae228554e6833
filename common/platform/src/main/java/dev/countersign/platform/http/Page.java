package dev.countersign.platform.http;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of a listing. {@code nextCursor} is null on the last. */
public record Page<T>(List<T> items, @Nullable String nextCursor) {}
