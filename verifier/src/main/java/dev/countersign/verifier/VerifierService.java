package dev.countersign.verifier;

import dev.countersign.database.Database;
import dev.countersign.guard.Guard;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.runtime.Service;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.kafka.Inbox;
import dev.countersign.runtime.work.Batcher;
import dev.countersign.runtime.work.Workers;
import dev.countersign.schemas.Topic;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;

/** Gives each revision of a proposal its verdict. Its login can never commit an agent's write. */
public final class VerifierService implements Service, Workers.Step {
  private final ServiceContext context;
  private final Database firstRuns;
  private final Database secondRuns;
  private final Examiner examiner;
  private final Batcher<Verdict, Boolean> verdicts;
  private final Workers workers;
  private final Inbox inbox;

  public VerifierService(ServiceContext context) {
    this.context = context;
    firstRuns = context.openSandboxPool("dry-run");
    secondRuns = context.openSandboxPool("second-run");
    examiner = new Examiner(context, firstRuns, secondRuns);
    verdicts = new Batcher<>("verifier-records", Verdict::bytes, new Verdicts(context.database()));
    workers = new Workers(context, State.RECEIVED, this);
    inbox = new Inbox(context, List.of(Topic.PROPOSALS), new Intake(context, workers));
  }

  @Override
  public CompletionStage<?> advance(Proposal proposal, int attempt)
      throws SQLException, InterruptedException {
    return record(proposal, examiner.examine(proposal));
  }

  @Override
  public Map<UUID, CompletionStage<?>> advanceTogether(List<Proposal> proposals)
      throws SQLException {
    Map<UUID, Verdict> decided = examiner.examineTogether(proposals);
    Map<UUID, CompletionStage<?>> recording = new HashMap<>();
    for (Proposal proposal : proposals) {
      Verdict verdict = decided.get(proposal.id());
      if (verdict != null) {
        recording.put(proposal.id(), record(proposal, verdict));
      }
    }
    return recording;
  }

  private CompletionStage<?> record(Proposal proposal, Verdict verdict) {
    return verdicts
        .submit(verdict)
        .thenAccept(
            recorded -> {
              if (recorded) {
                context
                    .bus()
                    .verdict(
                        proposal,
                        verdict.verification().verdict(),
                        verdict.verification().problem());
              }
            });
  }

  @Override
  public void start() {
    Guard.shared().warmUp();
    verdicts.start();
    workers.start();
    inbox.start();
  }

  @Override
  public void close() {
    inbox.close();
    workers.close();
    verdicts.close();
    secondRuns.close();
    firstRuns.close();
  }
}
