package dev.countersign.reviewer.decision;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.RowKey;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Decision.Binding;
import dev.countersign.model.proposal.Decision.Choice;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.text.Nouns;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.store.Database;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.ProposalSearch;
import dev.countersign.store.records.Proposals;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Records people's decisions. The page and the API both come through here. */
public final class Decisions {
  public static final int LONGEST_COMMENT = 4000;

  /** The proposal after a decision, and whether the decision changed its state. */
  private record Result(Proposal proposal, boolean moved) {}

  private final Database database;
  private final Bus bus;
  private final Clock clock;

  public Decisions(Database database, Bus bus, Clock clock) {
    this.database = database;
    this.bus = bus;
    this.clock = clock;
  }

  /**
   * On return the approval is recorded, and with the last one that is needed the proposal is the
   * executor's. A second approval by the same person changes nothing.
   */
  public Proposal approve(
      Reviewer reviewer, UUID id, String digest, Binding binding, @Nullable String comment)
      throws SQLException {
    String said = checked(comment);
    return announce(
        database.transaction(
            transaction -> {
              Proposal proposal = lock(transaction, reviewer, id);
              Instant now = clock.instant();
              if (Eligibility.isRepeat(proposal, reviewer, digest)) {
                return new Result(proposal, false);
              }
              ReviewTerms terms = Eligibility.require(proposal, reviewer, digest, now);
              ProposalLifecycle.decide(
                  transaction, decision(reviewer, proposal, Choice.APPROVE, digest, binding, said));
              Proposal decided = lock(transaction, reviewer, id);
              return terms.areMetBy(decided.approverGroups(terms))
                      && ProposalLifecycle.approve(transaction, decided)
                  ? new Result(lock(transaction, reviewer, id), true)
                  : new Result(decided, false);
            }));
  }

  /**
   * Anyone who can see a proposal may stop it, until the moment that it commits. With a digest,
   * only while that is its effect.
   */
  public Proposal decline(
      Reviewer reviewer, UUID id, @Nullable String digest, @Nullable String comment)
      throws SQLException {
    String said = checked(comment);
    return announce(
        database.transaction(
            transaction -> {
              Proposal proposal = lock(transaction, reviewer, id);
              ProposalLifecycle.require(proposal, State.DECLINED);
              if (digest != null) {
                Eligibility.requireDigest(proposal, digest);
              }
              ProposalLifecycle.decide(
                  transaction, decision(reviewer, proposal, Choice.DECLINE, null, null, said));
              boolean moved =
                  ProposalLifecycle.end(
                      transaction, proposal, State.DECLINED, reviewer.name(), null);
              return new Result(lock(transaction, reviewer, id), moved);
            }));
  }

  /** Throws unless this person could approve this digest now, which leaving rows out also takes. */
  void requireEligible(Reviewer reviewer, Proposal proposal, String digest) {
    Eligibility.require(proposal, reviewer, digest, clock.instant());
  }

  /** Starts the next revision without these rows. The approvals of this one no longer count. */
  Proposal leaveOut(
      Reviewer reviewer, UUID id, String digest, Set<RowKey> rows, @Nullable String comment)
      throws SQLException {
    String said = checked(comment);
    Proposal revised =
        database.transaction(
            transaction -> {
              Proposal proposal = lock(transaction, reviewer, id);
              requireEligible(reviewer, proposal, digest);
              ProposalLifecycle.decide(
                  transaction, decision(reviewer, proposal, Choice.LEAVE_OUT, digest, null, said));
              ProposalLifecycle.leaveOut(transaction, proposal, rows);
              return lock(transaction, reviewer, id);
            });
    bus.received(List.of(revised.submission()));
    return revised;
  }

  private Decision decision(
      Reviewer reviewer,
      Proposal proposal,
      Choice choice,
      @Nullable String digest,
      @Nullable Binding binding,
      @Nullable String comment) {
    return new Decision(
        proposal.id(),
        proposal.revision(),
        clock.instant(),
        reviewer.name(),
        choice,
        digest,
        binding,
        comment,
        reviewer.groups(),
        reviewer.keyId());
  }

  private static Proposal lock(Connection transaction, Reviewer reviewer, UUID id)
      throws SQLException {
    return Proposals.lock(transaction, id)
        .filter(proposal -> proposal.isVisibleTo(reviewer))
        .orElseThrow(ProposalSearch::notFound);
  }

  private Proposal announce(Result result) {
    if (result.moved()) {
      bus.reached(result.proposal(), result.proposal().state(), null);
    }
    return result.proposal();
  }

  static @Nullable String checked(@Nullable String comment) {
    if (comment == null || comment.isBlank()) {
      return null;
    }
    if (comment.length() > LONGEST_COMMENT || comment.indexOf('\0') >= 0) {
      throw new Refusal(
          Reason.INVALID_REQUEST,
          "A comment holds at most " + Nouns.count(LONGEST_COMMENT, "character") + ", and no NUL.",
          "Shorten it and send it again.");
    }
    return comment;
  }
}
