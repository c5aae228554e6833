package dev.countersign.api.job;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.job.JobProgress;
import dev.countersign.model.proposal.JobState;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.store.Database;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Jobs;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.Proposals;
import java.sql.SQLException;
import java.util.UUID;

/** Pauses, resumes and cancels jobs. Each has taken effect when it returns. */
public final class JobControls {
  private record Event(UUID job) {}

  private final Database database;
  private final LivePolicy livePolicy;
  private final Bus bus;

  /** A person's request can be recorded only with the reviewer service's login. */
  public JobControls(Database database, LivePolicy livePolicy, Bus bus) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.bus = bus;
  }

  public Proposal pause(Caller caller, UUID id) throws SQLException {
    return setPaused(caller, id, true);
  }

  public Proposal resume(Caller caller, UUID id) throws SQLException {
    return setPaused(caller, id, false);
  }

  /** What has committed stays. Cancelling twice is harmless. */
  public Proposal cancel(Caller caller, UUID id) throws SQLException {
    requireScope(caller);
    boolean ended =
        database.transaction(
            transaction -> {
              Proposal job = Proposals.lock(transaction, id).orElseThrow();
              return job.state() != State.WITHDRAWN
                  && ProposalLifecycle.end(transaction, job, State.WITHDRAWN, caller.name(), null);
            });
    Proposal job = database.call(connection -> Proposals.find(connection, id)).orElseThrow();
    if (ended) {
      bus.reached(job, State.WITHDRAWN, null);
    }
    return job;
  }

  private Proposal setPaused(Caller caller, UUID id, boolean paused) throws SQLException {
    requireScope(caller);
    return database.transaction(
        transaction -> {
          Proposal job = Proposals.lock(transaction, id).orElseThrow();
          if (job.state() != State.APPROVED) {
            throw new Refusal(
                Reason.WRONG_STATE,
                "The job is "
                    + JobState.of(job.state(), false).code()
                    + ", so it cannot be paused or resumed.",
                "Read the job again to see where it stands.");
          }
          boolean byPerson = caller instanceof Reviewer;
          if (!byPerson
              && Jobs.progress(transaction, id).orElseThrow().pausedBy()
                  == JobProgress.PausedBy.PERSON) {
            throw new Refusal(
                Reason.FORBIDDEN, "A person has paused this job.", "Ask a reviewer to resume it.");
          }
          Jobs.pause(
              transaction,
              id,
              !paused ? null : byPerson ? JobProgress.PausedBy.PERSON : JobProgress.PausedBy.AGENT);
          if (byPerson) {
            AdminEvents.record(
                transaction, paused ? "pause_job" : "resume_job", caller.name(), new Event(id));
          }
          return job;
        });
  }

  private void requireScope(Caller caller) throws SQLException {
    if (caller instanceof Agent agent) {
      Permissions.require(agent, Scope.PROPOSE, livePolicy.current().policy());
    }
  }
}
