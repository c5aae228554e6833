package dev.countersign.verifier;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.kafka.Inbox;
import dev.countersign.platform.work.Workers;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.UnreadableException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Reads the proposals topic. The proposer's records name a row that exists. One that an agent
 * published itself has no row yet, and is recorded first.
 */
final class Intake implements Inbox.Handler {
  private final SignedProposals signed;
  private final Bus bus;
  private final Workers workers;

  Intake(SignedProposals signed, Bus bus, Workers workers) {
    this.signed = signed;
    this.bus = bus;
    this.workers = workers;
  }

  @Override
  public void handle(List<ConsumerRecord<byte[], byte[]>> records)
      throws SQLException, InterruptedException {
    List<UUID> ids = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      try {
        ids.add(
            Codec.kind(record.value()) == Codec.Kind.PROPOSAL_RECEIVED
                ? Inbox.proposalId(Codec.proposalReceived(record.value()).getProposalId())
                : signed.admit(record));
      } catch (UnreadableException e) {
        deadLetter(record, Inbox.unreadable(e));
      } catch (Refusal refusal) {
        deadLetter(record, refusal.problem());
      } catch (SQLException e) {
        // Bad data and exceeded limits would fail every time, and so stop the partition for good.
        if (!String.valueOf(e.getSQLState()).matches("(22|23|54)...")) {
          throw e;
        }
        deadLetter(
            record,
            Problem.of(
                Reason.INVALID_REQUEST,
                "PostgreSQL cannot store this proposal (SQLSTATE " + e.getSQLState() + ").",
                "Check its text and its size."));
      }
    }
    workers.offer(ids);
  }

  /** A record that may hold a secret parameter is not copied, whatever is wrong with it. */
  private void deadLetter(ConsumerRecord<byte[], byte[]> record, Problem problem)
      throws InterruptedException {
    boolean secret =
        problem.is(Reason.SECRET_EXPOSED)
            || (record.value() != null
                && new String(record.value(), StandardCharsets.UTF_8).contains("secret_params"));
    ConsumerRecord<byte[], byte[]> empty =
        new ConsumerRecord<>(
            record.topic(), record.partition(), record.offset(), record.key(), new byte[0]);
    record.headers().forEach(empty.headers()::add);
    bus.deadLetter(secret ? empty : record, problem);
  }
}
