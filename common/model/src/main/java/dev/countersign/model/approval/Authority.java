package dev.countersign.model.approval;

import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.policy.Ruling;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.Verification;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Who has approved a proposal's present revision, according to its records. */
public sealed interface Authority {
  /** Whether this approval is enough for what {@link Approval#decide} says now. */
  boolean satisfies(Ruling ruling);

  /** A rule approved the dry run. It holds while the same rule approves the effect at commit. */
  record ByRule(String name) implements Authority {
    @Override
    public boolean satisfies(Ruling ruling) {
      return ruling instanceof Ruling.Approve approve && approve.rule().name().equals(name);
    }
  }

  /**
   * People approved the preview's digest.
   *
   * @param asked the terms under which they were asked
   */
  record ByPeople(ReviewTerms asked, List<Decision> approvals) implements Authority {
    @Override
    public boolean satisfies(Ruling ruling) {
      ReviewTerms terms = ruling instanceof Ruling.Review review ? review.terms() : asked;
      return !(ruling instanceof Ruling.Deny)
          && terms.areMetBy(approvals.stream().map(Decision::groups).toList());
    }

    /** A binding other than the exact one holds only if every approver chose it. */
    public Decision.Binding binding() {
      List<Decision.Binding> chosen =
          approvals.stream()
              .map(each -> Objects.requireNonNullElse(each.binding(), Decision.Binding.EXACT))
              .distinct()
              .toList();
      return chosen.size() == 1 ? chosen.get(0) : Decision.Binding.EXACT;
    }

    /** An approval made with a token falls with that token. */
    public ByPeople without(Set<String> revokedKeyIds) {
      return new ByPeople(
          asked,
          approvals.stream()
              .filter(each -> each.keyId() == null || !revokedKeyIds.contains(each.keyId()))
              .toList());
    }

    public List<String> keyIds() {
      return approvals.stream().map(Decision::keyId).filter(Objects::nonNull).toList();
    }
  }

  /** Empty if the revision has no previewed effect, or went to nobody and no rule approved it. */
  static Optional<Authority> of(Proposal proposal) {
    Verification verification = proposal.verification().orElse(null);
    if (verification == null || verification.effect() == null) {
      return Optional.empty();
    }
    ReviewTerms asked = verification.review();
    if (asked != null) {
      return Optional.of(new ByPeople(asked, proposal.approvals(asked)));
    }
    return proposal.decisions().stream()
        .filter(each -> each.madeByRule() && each.revision() == proposal.revision())
        .findFirst()
        .map(each -> new ByRule(each.by().substring(Decision.RULE_PREFIX.length())));
  }
}
