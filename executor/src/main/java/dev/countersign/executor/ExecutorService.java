package dev.countersign.executor;

import dev.countersign.database.Database;
import dev.countersign.guard.Guard;
import dev.countersign.rules.proposal.State;
import dev.countersign.runtime.Service;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.kafka.Inbox;
import dev.countersign.runtime.work.Workers;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Topic;
import dev.countersign.schemas.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Commits approved proposals. It is the only service whose login can. */
public final class ExecutorService implements Service {
  private final ServiceContext context;
  private final Database sandboxPool;
  private final Workers workers;
  private final Inbox inbox;

  public ExecutorService(ServiceContext context) {
    this.context = context;
    sandboxPool = context.openSandboxPool("commit");
    workers = new Workers(context, State.APPROVED, new Execution(context, sandboxPool));
    inbox = new Inbox(context, List.of(Topic.APPROVALS), this::receive);
  }

  /** Only the id is taken from a notice, so a forged or repeated one does nothing. */
  private void receive(List<ConsumerRecord<byte[], byte[]>> records)
      throws SQLException, InterruptedException {
    List<UUID> ids = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      try {
        ids.add(Inbox.proposalId(Codec.notice(record.value()).getProposalId()));
      } catch (UnreadableException e) {
        context.bus().deadLetter(record, Inbox.unreadable(e));
      }
    }
    workers.offer(ids);
  }

  @Override
  public void start() {
    Guard.shared().warmUp();
    workers.start();
    inbox.start();
  }

  @Override
  public void close() {
    inbox.close();
    workers.close();
    sandboxPool.close();
  }
}
