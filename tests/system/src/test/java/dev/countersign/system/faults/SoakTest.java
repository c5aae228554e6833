package dev.countersign.system.faults;

import static dev.countersign.system.faults.Ledger.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.embedded.LocalPostgres;
import dev.countersign.model.proposal.State;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.UnreadableException;
import dev.countersign.schemas.avro.Notice;
import dev.countersign.system.Rig;
import dev.countersign.system.faults.Cluster.Fault;
import dev.countersign.testing.TestServers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/**
 * Runs a bank under random faults, and then checks the six promises. The seed fixes the faults and
 * the transfers, but not how threads interleave.
 */
class SoakTest {
  private static final long SEED = Long.getLong("soak.seed", 1);
  private static final int FAULTS = Integer.getInteger("soak.faults", 8);

  /** The promise is 500 ms. The default allows for a build machine that is short of processors. */
  private static final Duration ALLOWED_WAIT = Duration.ofMillis(Long.getLong("soak.wait", 3000));

  @Test
  void thePromisesHoldUnderRandomFaults() throws Exception {
    try (LocalPostgres postgres =
            LocalPostgres.throwaway().setting("max_connections", "300").start();
        Rig rig = new Rig(postgres.newDatabase(), TestServers.kafka(), Bank.SCHEMA, Bank.POLICY)) {
      rig.cli("init", "--database", rig.database().adminUrl()).ok();
      try (Cluster cluster = new Cluster(rig, postgres)) {
        Random random = new Random(SEED);
        Map<Fault, Integer> struck = new EnumMap<>(Fault.class);
        long began = System.nanoTime();
        Bank bank = new Bank(rig, cluster, random, ALLOWED_WAIT);
        try (bank) {
          for (Fault fault : plan(random)) {
            int wanted = bank.accepted.size() + 3 + random.nextInt(6);
            soon("more proposals").until(() -> bank.accepted.size() >= wanted || bank.hasFailed());
            // Five interruptions of one proposal would rightly end it, as if it had caused them.
            soon("the proposals that were interrupted twice")
                .until(
                    () ->
                        rig.query(
                            "SELECT count(*) FROM countersign_state.progress WHERE attempts > 2"),
                    "0"::equals);
            if (!bank.hasFailed()) {
              cluster.strike(fault, random);
              struck.merge(fault, 1, Integer::sum);
            }
          }
        }
        eachProposalEndedOnceAndAsItShould(rig, bank);
        onlyWhatWasApprovedCommitted(rig, bank);
        theRecordIsWhole(rig, bank);
        eachProposalsNoticesCameInOrder(rig);
        assertThat(bank.applicationTransfers).hasPositiveValue();
        assertThat(bank.completedJobs).hasPositiveValue();
        assertThat(rig.query("SELECT DISTINCT interest FROM deposit"))
            .as("each job changed each row once")
            .isEqualTo(bank.completedJobs.toString());
        System.out.printf(
            "Soak with seed %d: %d s, faults %s, proposals %s, %d jobs, %d transfers by the application, whose longest took %d ms%n",
            SEED,
            Duration.ofNanos(System.nanoTime() - began).toSeconds(),
            struck,
            new TreeMap<>(
                bank.accepted.stream()
                    .collect(
                        Collectors.groupingBy(Bank.Accepted::expected, Collectors.counting()))),
            bank.completedJobs.get(),
            bank.applicationTransfers.get(),
            bank.longestMillis.get());
      }
    }
  }

  /** Shuffled rounds, each with every kind of fault and with three kills. */
  private static List<Fault> plan(Random random) {
    List<Fault> plan = new ArrayList<>();
    while (plan.size() < FAULTS) {
      List<Fault> round = new ArrayList<>(List.of(Fault.values()));
      round.addAll(List.of(Fault.KILL, Fault.KILL));
      Collections.shuffle(round, random);
      plan.addAll(round);
    }
    return plan.subList(0, FAULTS);
  }

  private static void eachProposalEndedOnceAndAsItShould(Rig rig, Bank bank) {
    soon("every outcome")
        .until(() -> rig.query("SELECT count(*) FROM countersign_state.progress"), "0"::equals);
    List<String> ended =
        rig.database()
            .rows(
                "SELECT concat_ws(' ', p.id, o.state, o.problem ->> 'reason') FROM countersign.proposal p"
                    + " LEFT JOIN countersign.outcome o ON o.proposal_id = p.id WHERE p.agent <> 'accountant'");
    assertSameElements(
        ended,
        bank.accepted.stream()
            .map(
                each ->
                    each.id()
                        + " "
                        + each.expected().code()
                        + (each.expected() == State.REJECTED ? " undefined_table" : ""))
            .toList());
    assertThat(
            rig.query(
                "SELECT count(*) FROM countersign.verification v WHERE strpos(v::text, ?) > 0",
                Bank.SECRET))
        .isEqualTo("0");
  }

  private static void onlyWhatWasApprovedCommitted(Rig rig, Bank bank) {
    assertSameElements(
        rig.database()
            .rows(
                "SELECT concat_ws('|', reference, payer, payee, amount) FROM transfer WHERE reference !~ '^application'"),
        committed(bank).map(each -> each.transfer().row()).toList());
    assertThat(
            rig.database()
                .rows(
                    """
                    SELECT proposal_id FROM countersign.outcome o JOIN countersign.proposal p ON p.id = o.proposal_id
                    WHERE p.agent <> 'accountant' AND o.state = 'committed' AND NOT EXISTS (
                      SELECT FROM countersign.decision d WHERE d.proposal_id = o.proposal_id AND d.revision = o.revision
                        AND d.decision = 'approve' AND d.digest = o.effect ->> 'digest')"""))
        .as("commits with no approval of their digest")
        .isEmpty();
    assertThat(
            rig.database()
                .rows(
                    """
                    SELECT id FROM account WHERE balance <> ? + (
                      SELECT coalesce(sum(CASE id WHEN payee THEN amount WHEN payer THEN -amount END), 0) FROM transfer)""",
                    Bank.OPENING_BALANCE))
        .as("accounts that do not balance")
        .isEmpty();
  }

  private static void theRecordIsWhole(Rig rig, Bank bank) {
    List<String> movements = new ArrayList<>();
    Map<String, Long> events = new HashMap<>();
    for (Bank.Accepted each : bank.accepted) {
      events.put(each.id() + " proposal", 1L);
      events.put(each.id() + " outcome", 1L);
    }
    for (Bank.Accepted each : committed(bank).toList()) {
      events.put(each.id() + " row_change", 3L);
      movements.add(each.id() + " " + each.transfer().payer() + " " + -each.transfer().amount());
      movements.add(each.id() + " " + each.transfer().payee() + " " + each.transfer().amount());
    }
    assertSameElements(
        rig.database()
            .rows(
                "SELECT concat_ws(' ', proposal_id, key ->> 'id', (new ->> 'balance')::int - (old ->> 'balance')::int)"
                    + " FROM countersign.row_change WHERE \"table\" = 'public.account'"),
        movements);
    Map<String, Long> logged =
        soon("the audit topic")
            .until(() -> Ledger.logged(rig), seen -> seen.keySet().containsAll(events.keySet()));
    events.forEach((event, count) -> assertThat(logged.get(event)).as(event).isEqualTo(count));
    rig.cli("audit", "verify", "--against-database").ok();
  }

  private static void eachProposalsNoticesCameInOrder(Rig rig) throws UnreadableException {
    soon("the outbox")
        .until(() -> rig.query("SELECT count(*) FROM countersign_state.notice"), "0"::equals);
    Map<Topic, String> recorded =
        Map.of(
            Topic.VERDICTS,
                "SELECT concat_ws(' ', proposal_id, revision, verdict) FROM countersign.verification",
            Topic.APPROVALS,
                "SELECT concat_ws(' ', proposal_id, revision, 'approved') FROM countersign.decision WHERE decision = 'approve'",
            Topic.OUTCOMES,
                "SELECT concat_ws(' ', proposal_id, revision, state) FROM countersign.outcome");
    Set<String> ofJobs =
        Set.copyOf(
            rig.database().rows("SELECT id FROM countersign.proposal WHERE agent = 'accountant'"));
    Predicate<String> ofTransfers = line -> !ofJobs.contains(line.substring(0, line.indexOf(' ')));
    for (Map.Entry<Topic, String> topic : recorded.entrySet()) {
      Set<String> announced = new HashSet<>();
      Map<String, Integer> partitions = new HashMap<>();
      Map<String, Integer> revisions = new HashMap<>();
      for (ConsumerRecord<byte[], byte[]> record : Ledger.read(rig, topic.getKey())) {
        Notice notice = Codec.notice(record.value());
        String id = notice.getProposalId();
        assertThat(record.partition())
            .as(id)
            .isEqualTo(partitions.computeIfAbsent(id, any -> record.partition()));
        assertThat(notice.getRevision())
            .as(id)
            .isEqualTo(revisions.merge(id, notice.getRevision(), Math::max));
        assertThat(notice.getIdempotencyKey()).isNull();
        announced.add(id + " " + notice.getRevision() + " " + notice.getState());
      }
      assertSameElements(
          announced.stream().filter(ofTransfers).toList(),
          rig.database().rows(topic.getValue()).stream().filter(ofTransfers).toList());
    }
  }

  private static Stream<Bank.Accepted> committed(Bank bank) {
    return bank.accepted.stream().filter(each -> each.expected() == State.COMMITTED);
  }

  /** Names only what differs, since the lists are long. */
  private static void assertSameElements(List<String> actual, List<String> expected) {
    Map<String, Integer> surplus = new TreeMap<>();
    actual.forEach(each -> surplus.merge(each, 1, Integer::sum));
    expected.forEach(each -> surplus.merge(each, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    assertThat(expected).isNotEmpty();
    assertThat(surplus)
        .as("found more often (positive) or less often (negative) than expected")
        .isEmpty();
  }
}
