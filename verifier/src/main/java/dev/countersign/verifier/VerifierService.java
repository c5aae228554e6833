package dev.countersign.verifier;

import dev.countersign.api.ProposalOffers;
import dev.countersign.model.RunLimits;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Verification;
import dev.countersign.platform.host.DatabaseScope;
import dev.countersign.platform.host.ProcessScope;
import dev.countersign.platform.host.Service;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.kafka.Inbox;
import dev.countersign.platform.work.Step;
import dev.countersign.platform.work.Workers;
import dev.countersign.platform.work.WriteCombiner;
import dev.countersign.sandbox.Contention;
import dev.countersign.schemas.Topic;
import dev.countersign.store.Database;
import dev.countersign.store.records.Verdict;
import dev.countersign.store.records.Verdicts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;

/** Gives each revision of a proposal its verdict. Its login can never commit an agent's write. */
public final class VerifierService implements Service, Step {
  private record Judged(Proposal proposal, Verdict verdict) {}

  private final Bus bus;
  private final Database database;
  private final Database firstRuns;
  private final Database secondRuns;
  private final ProposalVerifier verifier;

  private final WriteCombiner<List<Judged>, Ending> recording;
  private final Workers workers;
  private final Inbox inbox;

  public VerifierService(ProcessScope process, DatabaseScope scope) {
    bus = scope.bus();
    firstRuns = scope.openSandboxPool(process, "dry-run");
    secondRuns = scope.openSandboxPool(process, "second-run");
    verifier =
        new ProposalVerifier(
            scope.records(),
            scope.policy(),
            scope.catalogs(),
            process.clock(),
            firstRuns,
            secondRuns,
            scope.secretParameters(process));
    database = scope.records();
    recording =
        new WriteCombiner<>(
            "verifier-records",
            group -> group.stream().mapToInt(judged -> judged.verdict().bytes()).sum(),
            this::record);
    workers =
        new Workers(
            new Workers.Stage(scope.login(), State.RECEIVED, this, process.memory()),
            scope.records(),
            scope.policy(),
            scope.bus(),
            scope.settings().admission(),
            process.health(),
            process.metrics());
    SignedProposals signed =
        new SignedProposals(
            scope.records(),
            scope.policy(),
            scope.bus(),
            scope.settings().admission(),
            process.metrics(),
            new ProposalOffers(process.clock(), scope.secretParameters(process)),
            process.home().signingKeyCipher());
    Intake intake = new Intake(signed, scope.bus(), workers);
    inbox =
        new Inbox(
            scope.settings().kafka(),
            scope.login(),
            List.of(Topic.PROPOSALS),
            process.health(),
            intake);
  }

  @Override
  public CompletionStage<Ending> advance(Proposal proposal, boolean mayWait, RunLimits limits)
      throws SQLException, InterruptedException {
    Verdict verdict = verifier.examine(proposal, limits);
    return mayWait && Contention.caused(verdict.verification().problem())
        ? CompletableFuture.completedStage(Ending.BLOCKED)
        : recording.submit(List.of(new Judged(proposal, verdict)));
  }

  @Override
  public Map<UUID, CompletionStage<Ending>> advanceTogether(
      List<Proposal> proposals, RunLimits limits) throws SQLException {
    Map<UUID, Verdict> decided = verifier.examineTogether(proposals, limits);
    if (decided.isEmpty()) {
      return Map.of();
    }
    List<Judged> group = new ArrayList<>();
    for (Proposal proposal : proposals) {
      Verdict verdict = decided.get(proposal.id());
      if (verdict != null) {
        group.add(new Judged(proposal, verdict));
      }
    }
    CompletionStage<Ending> recorded = recording.submit(group);
    return decided.keySet().stream().collect(Collectors.toMap(id -> id, id -> recorded));
  }

  private List<Ending> record(List<List<Judged>> groups) throws SQLException {
    List<Judged> all = groups.stream().flatMap(List::stream).toList();
    Set<UUID> recorded = Verdicts.write(database, all.stream().map(Judged::verdict).toList());
    List<Bus.Move> moves = new ArrayList<>();
    for (Judged judged : all) {
      Verification verification = judged.verdict().verification();
      if (recorded.contains(verification.proposalId())) {
        moves.add(new Bus.Move(judged.proposal(), verification.verdict(), verification.problem()));
      }
    }
    bus.reached(moves);
    return Collections.nCopies(groups.size(), Ending.MOVED);
  }

  @Override
  public void start() {
    recording.start();
    workers.start();
    inbox.start();
  }

  @Override
  public void close() {
    inbox.close();
    workers.close();
    recording.close();
    secondRuns.close();
    firstRuns.close();
  }
}
