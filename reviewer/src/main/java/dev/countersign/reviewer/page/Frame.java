package dev.countersign.reviewer.page;

import dev.countersign.model.identity.Reviewer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What surrounds every page.
 *
 * @param base the path under which a proxy serves the site; usually empty
 * @param csrf goes into every form
 */
public record Frame(String base, @Nullable Reviewer reviewer, String csrf) {
  public String proposal(UUID id) {
    return base + "/proposals/" + id;
  }
}
