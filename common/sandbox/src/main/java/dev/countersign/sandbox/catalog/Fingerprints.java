package dev.countersign.sandbox.catalog;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Tells whether a few relations are still as one snapshot has them, without looking at the rest.
 */
final class Fingerprints {
  private static final int MOST_REMEMBERED = 100_000;

  private final Map<String, Long> atSnapshot;
  private final Map<String, Long> matchedAt = new ConcurrentHashMap<>();

  /**
   * Make it before reading the snapshot, so that a change between the two shows as a difference.
   */
  Fingerprints(Connection connection) throws SQLException {
    atSnapshot = CatalogReader.fingerprints(connection, null);
  }

  /** Whether {@link #match} has held for all of these since {@code time}, by {@code nanoTime}. */
  boolean matchedSince(Set<String> names, long time) {
    return names.stream().allMatch(name -> matchedAt.getOrDefault(name, time) - time > 0);
  }

  /** Whether these names, and all that belongs to no relation, are unchanged as of {@code now}. */
  boolean match(Connection connection, Set<String> names, long now) throws SQLException {
    Map<String, Long> current = CatalogReader.fingerprints(connection, names);
    if (!Stream.concat(names.stream(), current.keySet().stream())
        .allMatch(name -> Objects.equals(current.get(name), atSnapshot.get(name)))) {
      return false;
    }
    if (matchedAt.size() > MOST_REMEMBERED) {
      matchedAt.clear();
    }
    names.forEach(name -> matchedAt.put(name, now));
    return true;
  }
}
