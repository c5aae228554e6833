package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.Refusal;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.proposal.Cause;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.model.proposal.Verification;
import dev.countersign.model.proposal.WaitingFor;
import dev.countersign.store.Database;
import dev.countersign.store.Login;
import dev.countersign.store.records.Notices;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.ProposalLifecycle.Lease;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.Receipts;
import dev.countersign.store.records.Submissions;
import dev.countersign.store.records.Verdict;
import dev.countersign.store.records.Verdicts;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The owner of a proposal's state, against PostgreSQL and with no service running. */
class ProposalLifecycleTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Set<String> ALL_TOPICS = Set.of("verdicts", "approvals", "outcomes");

  /** Each legal transition, and the topics that get its notice. */
  private static final Map<String, String> LEGAL =
      Map.ofEntries(
          Map.entry("received awaiting_review", "verdicts"),
          Map.entry("received approved", "approvals verdicts"),
          Map.entry("received rejected", "outcomes verdicts"),
          Map.entry("received withdrawn", "outcomes"),
          Map.entry("received failed", "outcomes"),
          Map.entry("awaiting_review approved", "approvals"),
          Map.entry("awaiting_review received", ""),
          Map.entry("awaiting_review declined", "outcomes"),
          Map.entry("awaiting_review withdrawn", "outcomes"),
          Map.entry("awaiting_review expired", "outcomes"),
          Map.entry("approved committed", "outcomes"),
          Map.entry("approved received", ""),
          Map.entry("approved declined", "outcomes"),
          Map.entry("approved withdrawn", "outcomes"),
          Map.entry("approved expired", "outcomes"),
          Map.entry("approved failed", "outcomes"));

  private static Rig rig;
  private static Database verifier;
  private static Database executor;

  @BeforeAll
  static void start() {
    rig = Rig.install("", "agents: {bot: {role: $role}}");
    verifier = Database.forRecords(rig.home().url(rig.settings(), Login.VERIFIER), "verifier", 1);
    executor = Database.forRecords(rig.home().url(rig.settings(), Login.EXECUTOR), "executor", 1);
  }

  @AfterAll
  static void stop() {
    verifier.close();
    executor.close();
    rig.close();
  }

  static Stream<Arguments> pairs() {
    return Stream.of(State.values())
        .flatMap(from -> Stream.of(State.values()).map(to -> Arguments.of(from, to)));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void onlyALegalTransitionHappensAndEachQueuesItsNotices(State from, State to)
      throws SQLException {
    Proposal before = proposalIn(from);
    send(before);
    String topics = LEGAL.get(from.code() + " " + to.code());

    assertThat(ProposalLifecycle.after(from).contains(to)).isEqualTo(topics != null);
    assertThat(move(before, to)).isEqualTo(topics != null);
    assertThat(reread(before).state()).isEqualTo(topics != null ? to : from);
    assertThat(
            send(before).stream()
                .map(Notices.Unsent::topic)
                .sorted()
                .collect(Collectors.joining(" ")))
        .isEqualTo(topics == null ? "" : topics);
    assertThat(from.isFinal()).isEqualTo(ProposalLifecycle.after(from).isEmpty());
  }

  @Test
  void aTransitionFromAnEarlierRevisionDoesNothing() throws SQLException {
    Proposal first = proposalIn(State.APPROVED);
    move(first, State.RECEIVED);
    move(reread(first), State.APPROVED);

    assertThat(List.of(move(first, State.FAILED), move(first, State.RECEIVED))).containsOnly(false);
    assertThat(reread(first).state()).isEqualTo(State.APPROVED);
    assertThat(reread(first).revision()).isEqualTo(2);
  }

  @Test
  void aLaterNoticeWaitsUntilTheEarlierOneOnItsTopicIsAcknowledged() throws SQLException {
    Proposal proposal = proposalIn(State.APPROVED);
    move(proposal, State.RECEIVED);
    move(reread(proposal), State.AWAITING_REVIEW);

    List<Notices.Unsent> first = claimNotices(proposal);
    assertThat(first).extracting(Notices.Unsent::revision).containsExactly(1, 1);
    assertThat(claimNotices(proposal)).isEmpty();
    verifier.call(connection -> Notices.delete(connection, first));
    assertThat(send(proposal)).extracting(Notices.Unsent::revision).containsExactly(2);
  }

  @Test
  void aNoticeCarriesTheKeyOnlyOnceItsProposalHasComeOverKafka() throws SQLException {
    Proposal overKafka = receive(true);
    Proposal overHttp = receive(false);
    move(overKafka, State.REJECTED);
    move(overHttp, State.AWAITING_REVIEW);

    assertThat(send(overKafka))
        .extracting(Notices.Unsent::idempotencyKey)
        .containsOnly(key(overKafka));
    assertThat(send(overHttp)).extracting(Notices.Unsent::idempotencyKey).containsOnlyNulls();

    verifier.call(connection -> ProposalLifecycle.answerAgain(connection, overHttp));
    move(reread(overHttp), State.DECLINED);
    assertThat(send(overHttp))
        .extracting(notice -> notice.state() + " " + notice.idempotencyKey())
        .containsExactlyInAnyOrder("awaiting_review " + key(overHttp), "declined " + key(overHttp));
  }

  @Test
  void aLeaseKeepsOthersOutAndOnlyUnfinishedAttemptsCount() throws SQLException {
    Proposal proposal = receive(false);
    Lease first = claim(proposal, HOUR).get(0);
    assertThat(claim(proposal, HOUR)).isEmpty();
    assertThat(reread(proposal).waitingFor()).isNull();

    assertThat(release(first, false, Duration.ofSeconds(3))).isTrue();
    assertThat(reread(proposal).waitingFor()).isEqualTo(WaitingFor.LOCK);
    Lease second = claim(proposal, HOUR).get(0);
    assertThat(List.of(second.attempt(), second.lockWait()))
        .containsExactly(1, Duration.ofSeconds(3));

    release(second, true, Duration.ZERO);
    assertThat(reread(proposal).waitingFor()).isEqualTo(WaitingFor.RETRY);
    Lease lapsed = claim(proposal, Duration.ZERO).get(0);
    assertThat(claim(proposal, HOUR)).extracting(Lease::attempt).containsExactly(3);
    assertThat(release(lapsed, false, Duration.ZERO)).isFalse();

    move(proposal, State.AWAITING_REVIEW);
    assertThat(reread(proposal).waitingFor()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "frozen = true | UNFREEZE",
        "frozen_agents = ARRAY['bot'] | UNFREEZE",
        "frozen_agents = ARRAY['other'] |",
        "diverged = true | AUDITOR",
        "compared_in = 'before a restart' | AUDITOR"
      })
  void aHeldProposalSaysWhyAndIsNotAttempted(String control, WaitingFor why) throws SQLException {
    Proposal proposal = proposalIn(State.APPROVED);
    rig.execute("UPDATE countersign_state.control SET " + control);
    try {
      assertThat(reread(proposal).waitingFor()).isEqualTo(why);
      assertThat(claim(proposal, HOUR)).hasSize(why == null ? 1 : 0);
    } finally {
      rig.execute(
          "UPDATE countersign_state.control SET frozen = false, frozen_agents = '{}', diverged = false, compared_in = NULL");
    }
  }

  private static Proposal proposalIn(State state) throws SQLException {
    List<State> path =
        switch (state) {
          case RECEIVED -> List.of();
          case AWAITING_REVIEW, APPROVED, REJECTED, WITHDRAWN, FAILED -> List.of(state);
          case COMMITTED, DECLINED, EXPIRED -> List.of(State.APPROVED, state);
        };
    Proposal proposal = receive(false);
    for (State next : path) {
      assertThat(move(proposal, next)).isTrue();
      proposal = reread(proposal);
    }
    return proposal;
  }

  private static Proposal receive(boolean overKafka) throws SQLException {
    Instant now = Instant.now();
    Submission submission =
        new Submission(
            Submission.newId(now),
            now,
            Agent.named("bot"),
            List.of(),
            null,
            UUID.randomUUID().toString(),
            List.of(),
            null,
            UndoOptions.DEFAULT,
            null);
    verifier.call(
        connection ->
            Submissions.record(
                connection, List.of(new Submissions.Offer(submission, 1000, overKafka, null))));
    return Proposal.received(submission);
  }

  /** Asks for the transition in the way that a service would, and returns whether it happened. */
  private static boolean move(Proposal proposal, State to) throws SQLException {
    try {
      return switch (to) {
        case RECEIVED ->
            executor.call(
                connection ->
                    ProposalLifecycle.sendBack(connection, proposal, Cause.EFFECT_CHANGED, 0));
        case AWAITING_REVIEW, REJECTED -> verdict(proposal, to);
        case APPROVED ->
            proposal.state() == State.RECEIVED
                ? verdict(proposal, to)
                : verifier.call(connection -> ProposalLifecycle.approve(connection, proposal));
        case COMMITTED -> commit(proposal);
        case DECLINED, WITHDRAWN, EXPIRED, FAILED ->
            executor.call(
                connection -> ProposalLifecycle.end(connection, proposal, to, null, null));
      };
    } catch (Refusal refusal) {
      assertThat(refusal.problem().reason()).isEqualTo("wrong_state");
      return false;
    }
  }

  private static boolean verdict(Proposal proposal, State verdict) throws SQLException {
    Verification verification =
        new Verification(
            proposal.id(),
            proposal.revision(),
            Instant.now(),
            verdict,
            1,
            null,
            null,
            null,
            List.of(),
            null,
            null);
    return !Verdicts.write(verifier, List.of(Verdict.of(verification, null, List.of(), null)))
        .isEmpty();
  }

  private static boolean commit(Proposal proposal) throws SQLException {
    EffectSummary effect = new EffectSummary("digest", 0, List.of(), null, 0, false);
    return executor.transaction(
        transaction -> {
          Receipts.recordAndCommit(
              transaction, List.of(new Receipts.Receipt(proposal, effect, List.of(), List.of())));
          return true;
        });
  }

  private static List<Lease> claim(Proposal proposal, Duration length) throws SQLException {
    return executor.call(
        connection ->
            ProposalLifecycle.claim(
                connection,
                List.of(proposal.id()),
                proposal.state(),
                UUID.randomUUID(),
                length,
                false));
  }

  private static boolean release(Lease lease, boolean failed, Duration lockWait)
      throws SQLException {
    return executor.call(
        connection ->
            ProposalLifecycle.release(connection, lease, failed, Duration.ZERO, lockWait));
  }

  private static List<Notices.Unsent> claimNotices(Proposal proposal) throws SQLException {
    return verifier.call(
        connection -> Notices.claim(connection, List.of(proposal.id()), ALL_TOPICS, HOUR, 100));
  }

  /** Takes the proposal's next notices out of the outbox, as a relay would. */
  private static List<Notices.Unsent> send(Proposal proposal) throws SQLException {
    List<Notices.Unsent> notices = claimNotices(proposal);
    verifier.call(connection -> Notices.delete(connection, notices));
    return notices;
  }

  private static Proposal reread(Proposal proposal) throws SQLException {
    return verifier.call(connection -> Proposals.find(connection, proposal.id())).orElseThrow();
  }

  private static String key(Proposal proposal) {
    return proposal.submission().idempotencyKey();
  }
}
