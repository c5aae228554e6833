package dev.countersign.executor;

import dev.countersign.model.proposal.State;
import dev.countersign.platform.Loop;
import dev.countersign.platform.host.DatabaseScope;
import dev.countersign.platform.host.ProcessScope;
import dev.countersign.platform.host.Service;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.kafka.Inbox;
import dev.countersign.platform.work.Workers;
import dev.countersign.sandbox.TaskPreparer;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.UnreadableException;
import dev.countersign.store.Database;
import dev.countersign.undo.UndoTasks;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Commits approved proposals. It is the only service whose login can. */
public final class CommitService implements Service {
  private final Bus bus;
  private final Database sandboxPool;
  private final Workers workers;
  private final Inbox inbox;
  private final Loop indexing;

  public CommitService(ProcessScope process, DatabaseScope scope) {
    bus = scope.bus();
    sandboxPool = scope.openSandboxPool(process, "commit");
    PackIndex packIndex = new PackIndex(scope.records());
    indexing = new Loop("pack-index", PackIndex.LOOK_EVERY, process.health(), packIndex);
    JobRunner.Parts parts =
        new JobRunner.Parts(
            scope.records(),
            sandboxPool,
            new TaskPreparer(
                scope.catalogs(), sandboxPool, scope.secretParameters(process), UndoTasks::prepare),
            new Commit(scope.catalogs(), sandboxPool),
            bus,
            process.clock());
    Execution execution = new Execution(parts, scope.policy(), packIndex);
    workers =
        new Workers(
            new Workers.Stage(scope.login(), State.APPROVED, execution, process.memory()),
            scope.records(),
            scope.policy(),
            scope.bus(),
            scope.settings().admission(),
            process.health(),
            process.metrics());
    inbox =
        new Inbox(
            scope.settings().kafka(),
            scope.login(),
            List.of(Topic.APPROVALS),
            process.health(),
            this::receive);
  }

  /** Only the id is taken from a notice, so a forged or repeated one does nothing. */
  private void receive(List<ConsumerRecord<byte[], byte[]>> records)
      throws SQLException, InterruptedException {
    List<UUID> ids = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      try {
        ids.add(Inbox.proposalId(Codec.notice(record.value()).getProposalId()));
      } catch (UnreadableException e) {
        bus.deadLetter(record, Inbox.unreadable(e));
      }
    }
    workers.offer(ids);
  }

  @Override
  public void start() {
    workers.start();
    indexing.start();
    inbox.start();
  }

  @Override
  public void close() {
    inbox.close();
    workers.close();
    indexing.close();
    sandboxPool.close();
  }
}
