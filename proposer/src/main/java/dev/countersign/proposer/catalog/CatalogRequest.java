package dev.countersign.proposer.catalog;

import dev.countersign.model.policy.AgentPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which part of the catalog an agent asks for. A flag that is left out is as its profile allows.
 *
 * @param schemas all the visible ones if null
 */
public record CatalogRequest(
    @Nullable List<String> schemas,
    @Nullable Boolean includeComments,
    @Nullable Boolean includeIndexes,
    @Nullable Boolean includeForeignKeys,
    @Nullable Boolean includeStats) {

  public static final CatalogRequest ALL = new CatalogRequest(null, null, null, null, null);

  /** What an answer holds besides names and types. */
  record Parts(boolean comments, boolean indexes, boolean foreignKeys, boolean stats) {}

  public static CatalogRequest of(String schema) {
    return new CatalogRequest(List.of(schema), null, null, null, null);
  }

  Parts parts(AgentPolicy agent) {
    return new Parts(
        agent.includeComments() && wanted(includeComments),
        wanted(includeIndexes),
        wanted(includeForeignKeys),
        agent.includeStats() && wanted(includeStats));
  }

  private static boolean wanted(@Nullable Boolean flag) {
    return flag == null || flag;
  }
}
