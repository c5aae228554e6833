package dev.countersign.model.identity;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A person who reviews.
 *
 * @param tenant the one tenant whose proposals they see, unless {@code allTenants}; with neither,
 *     they see only proposals that have no tenant
 */
public record Reviewer(
    String name,
    @Nullable String keyId,
    @Nullable String tenant,
    boolean allTenants,
    Set<String> groups,
    boolean seePii)
    implements Caller {

  public Reviewer {
    groups = Set.copyOf(groups);
  }

  public boolean isConfinedToTenant() {
    return tenant != null && !allTenants;
  }
}
