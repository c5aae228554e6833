package dev.countersign.model.policy;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.model.Reversibility;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Who must approve, and why a person is being asked. Below, "approvers" holds the groups of each
 * different person who has approved.
 *
 * @param fromGroups if not empty, only people in one of these groups count
 * @param oneFromEach groups that must each be represented, by a different person
 * @param why a sentence for the reviewer
 * @param reversible what a rehearsal showed of the undo, once the verifier has made one
 */
public record ReviewTerms(
    @Nullable String rule,
    int approvals,
    Set<String> fromGroups,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Set<String> oneFromEach,
    String why,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Reversibility reversible) {
  public ReviewTerms(
      @Nullable String rule,
      int approvals,
      Set<String> fromGroups,
      Set<String> oneFromEach,
      String why) {
    this(rule, approvals, fromGroups, oneFromEach, why, null);
  }

  public ReviewTerms {
    // Terms that were recorded before this key existed have none.
    oneFromEach = Objects.requireNonNullElse(oneFromEach, Set.of());
  }

  public static ReviewTerms onePerson(@Nullable String rule, String why) {
    return new ReviewTerms(rule, 1, Set.of(), Set.of(), why);
  }

  public ReviewTerms because(String otherWhy) {
    return new ReviewTerms(rule, approvals, fromGroups, oneFromEach, otherWhy, reversible);
  }

  public ReviewTerms withReversible(@Nullable Reversibility rehearsed) {
    return new ReviewTerms(rule, approvals, fromGroups, oneFromEach, why, rehearsed);
  }

  /** Whether the approval of someone in {@code groups} counts. */
  public boolean admits(Set<String> groups) {
    return admitted().isEmpty() || !Collections.disjoint(admitted(), groups);
  }

  /** "dba or finance". */
  public String admittedGroups() {
    return String.join(" or ", admitted());
  }

  public boolean areMetBy(List<Set<String>> approvers) {
    List<Set<String>> counted = approvers.stream().filter(this::admits).toList();
    return counted.size() >= Math.max(1, approvals) && missingGroups(counted).isEmpty();
  }

  /** "1 of 2 approvals; still needs someone from finance". */
  public String progress(List<Set<String>> approvers) {
    List<String> missing = missingGroups(approvers);
    return Math.min(approvers.size(), approvals - missing.size())
        + " of "
        + approvals
        + " approvals"
        + (missing.isEmpty()
            ? ""
            : "; still needs someone from " + String.join(", and from ", missing));
  }

  /** Where a rule asks for more people than it names groups, the others come from fromGroups. */
  private Set<String> admitted() {
    Set<String> groups = new TreeSet<>(fromGroups);
    if (!fromGroups.isEmpty() || approvals <= oneFromEach.size()) {
      groups.addAll(oneFromEach);
    }
    return groups;
  }

  /** Those left over by the best way of letting each person stand for one group. */
  private List<String> missingGroups(List<Set<String>> approvers) {
    Map<Integer, String> standsFor = new HashMap<>();
    List<String> missing = new ArrayList<>();
    for (String group : new TreeSet<>(oneFromEach)) {
      if (!assign(group, approvers, standsFor, new BitSet())) {
        missing.add(group);
      }
    }
    return missing;
  }

  /** Finds a person for the group, moving others to another of their groups if need be. */
  private static boolean assign(
      String group, List<Set<String>> approvers, Map<Integer, String> standsFor, BitSet tried) {
    for (int person = 0; person < approvers.size(); person++) {
      if (!tried.get(person) && approvers.get(person).contains(group)) {
        tried.set(person);
        String other = standsFor.get(person);
        if (other == null || assign(other, approvers, standsFor, tried)) {
          standsFor.put(person, group);
          return true;
        }
      }
    }
    return false;
  }
}
