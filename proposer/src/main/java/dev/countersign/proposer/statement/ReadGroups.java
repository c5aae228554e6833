package dev.countersign.proposer.statement;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.sandbox.Sandbox;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.sandbox.StatementReport;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Lets one agent's reads share a round trip, if they are waiting for a connection anyway. The first
 * one queues for it and runs them all. Any read that the group does not answer is then run alone.
 */
final class ReadGroups {
  private static final int LARGEST_GROUP = 32;
  private static final int LONGEST_GROUPED_STATEMENT = 4 << 10;

  /** Each holds a thread while it waits, which admission does not count. */
  private static final int MOST_FOLLOWERS = 256;

  /** Reads go together only if all that decides their rights and limits is the same. */
  private record Key(Agent agent, AgentView view, AgentLimits limits) {}

  /** The reports on a group's first members, or why it got no connection. */
  private record Outcome(List<StatementReport> reports, @Nullable Refusal overload) {}

  private static final class Group {
    final List<SandboxTask> members = new ArrayList<>();
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    volatile boolean admitted;
  }

  private final CancellableReads reads;
  private final Map<Key, Group> open = new HashMap<>();
  private final Semaphore followers = new Semaphore(MOST_FOLLOWERS);

  ReadGroups(CancellableReads reads) {
    this.reads = reads;
  }

  StatementReport read(SandboxTask task, ClientDeadline deadline) throws SQLException {
    if (task.steps().get(0).sql().length() > LONGEST_GROUPED_STATEMENT) {
      return reads.run(task, Sandbox.Mode.READ, deadline);
    }
    Key key = new Key(task.agent(), task.view(), task.limits());
    Group group;
    int place;
    synchronized (open) {
      group = open.get(key);
      if (group == null || group.members.size() == LARGEST_GROUP || !followers.tryAcquire()) {
        group = new Group();
        open.put(key, group);
      }
      place = group.members.size();
      group.members.add(task);
    }
    List<StatementReport> reports = place == 0 ? lead(key, group, deadline) : follow(group);
    return place < reports.size()
        ? reports.get(place)
        : reads.run(task, Sandbox.Mode.READ, deadline);
  }

  private List<StatementReport> lead(Key key, Group group, ClientDeadline deadline)
      throws SQLException {
    Outcome outcome = new Outcome(List.of(), null);
    try {
      outcome =
          new Outcome(
              reads.run(key.agent().lane(), deadline, connection -> run(key, group, connection)),
              null);
    } catch (Refusal refusal) {
      if (deadline.hasRunOut()) {
        throw refusal;
      }
      if (!group.admitted) {
        outcome = new Outcome(List.of(), refusal);
        throw refusal;
      }
      // That a group was stopped says nothing about any one of its reads.
      if (close(key, group).size() == 1) {
        throw refusal;
      }
    } finally {
      close(key, group);
      group.outcome.complete(outcome);
    }
    return outcome.reports();
  }

  private List<StatementReport> run(Key key, Group group, Connection connection)
      throws SQLException {
    group.admitted = true;
    List<SandboxTask> members = close(key, group);
    return members.size() == 1
        ? List.of(Sandbox.read(connection, members.get(0), Sandbox.Mode.READ))
        : Sandbox.readTogether(connection, members);
  }

  private List<SandboxTask> close(Key key, Group group) {
    synchronized (open) {
      open.remove(key, group);
      return List.copyOf(group.members);
    }
  }

  private List<StatementReport> follow(Group group) {
    Outcome outcome = group.outcome.join();
    followers.release();
    if (outcome.overload() != null) {
      throw new Refusal(outcome.overload().problem());
    }
    return outcome.reports();
  }
}
