package dev.countersign.model.policy;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who must approve, and why a person is being asked.
 *
 * @param fromGroups if not empty, only people in one of these groups count
 * @param why a sentence for the reviewer
 */
public record ReviewTerms(
    @Nullable String rule, int approvals, Set<String> fromGroups, String why) {
  public static ReviewTerms onePerson(@Nullable String rule, String why) {
    return new ReviewTerms(rule, 1, Set.of(), why);
  }

  /** Whether the approval of someone in {@code groups} counts. */
  public boolean admits(Set<String> groups) {
    return fromGroups.isEmpty() || groups.stream().anyMatch(fromGroups::contains);
  }
}
