package dev.countersign.platform.work;

import dev.countersign.model.RunLimits;
import dev.countersign.model.proposal.Proposal;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;

/** One service's work on a proposal whose lease it holds. */
public interface Step {
  /** How an attempt ended, if it did not fail. */
  enum Ending {
    /** The proposal has left its state. */
    MOVED,
    /** It met another transaction's lock, or gave way to one. */
    BLOCKED,
    /** It did a part of its work, and goes to the back of the queue. */
    YIELDED,
    /** It did not run, for a reason that is not its own, such as a freeze or a new policy. */
    DEFERRED
  }

  /**
   * The lane's slot is free again on return, and the lease is kept until the stage completes.
   *
   * @param mayWait false once locks have kept the proposal back for so long that one more ends it
   */
  CompletionStage<Ending> advance(Proposal proposal, boolean mayWait, RunLimits limits)
      throws SQLException, InterruptedException;

  /** Advances what it can of several small proposals. Those left out are then advanced alone. */
  Map<UUID, CompletionStage<Ending>> advanceTogether(List<Proposal> proposals, RunLimits limits)
      throws SQLException;
}
