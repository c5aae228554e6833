package dev.countersign.verifier;

import dev.countersign.database.Database;
import dev.countersign.guard.Guard;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.rules.proposal.Verification;
import dev.countersign.runtime.Service;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.kafka.Bus;
import dev.countersign.runtime.kafka.Inbox;
import dev.countersign.runtime.work.Batcher;
import dev.countersign.runtime.work.Workers;
import dev.countersign.schemas.Topic;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;

/** Gives each revision of a proposal its verdict. Its login can never commit an agent's write. */
public final class VerifierService implements Service, Workers.Step {
  private record Judged(Proposal proposal, Verdict verdict) {}

  private final ServiceContext context;
  private final Database firstRuns;
  private final Database secondRuns;
  private final Examiner examiner;
  private final Verdicts verdicts;
  private final Batcher<List<Judged>, List<Judged>> recording;
  private final Workers workers;
  private final Inbox inbox;

  public VerifierService(ServiceContext context) {
    this.context = context;
    firstRuns = context.openSandboxPool("dry-run");
    secondRuns = context.openSandboxPool("second-run");
    examiner = new Examiner(context, firstRuns, secondRuns);
    verdicts = new Verdicts(context.database());
    recording =
        new Batcher<>(
            "verifier-records",
            group -> group.stream().mapToInt(judged -> judged.verdict().bytes()).sum(),
            this::record);
    workers = new Workers(context, State.RECEIVED, this);
    inbox = new Inbox(context, List.of(Topic.PROPOSALS), new Intake(context, workers));
  }

  @Override
  public CompletionStage<?> advance(Proposal proposal, int attempt)
      throws SQLException, InterruptedException {
    return recording.submit(List.of(new Judged(proposal, examiner.examine(proposal))));
  }

  @Override
  public Map<UUID, CompletionStage<?>> advanceTogether(List<Proposal> proposals)
      throws SQLException {
    Map<UUID, Verdict> decided = examiner.examineTogether(proposals);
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
    CompletionStage<?> recorded = recording.submit(group);
    return decided.keySet().stream().collect(Collectors.toMap(id -> id, id -> recorded));
  }

  private List<List<Judged>> record(List<List<Judged>> groups) throws SQLException {
    List<Judged> all = groups.stream().flatMap(List::stream).toList();
    Set<UUID> recorded = verdicts.write(all.stream().map(Judged::verdict).toList());
    List<Bus.Move> moves = new ArrayList<>();
    for (Judged judged : all) {
      Verification verification = judged.verdict().verification();
      if (recorded.contains(verification.proposalId())) {
        moves.add(new Bus.Move(judged.proposal(), verification.verdict(), verification.problem()));
      }
    }
    context.bus().verdicts(moves);
    return groups;
  }

  @Override
  public void start() {
    Guard.shared().warmUp();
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
