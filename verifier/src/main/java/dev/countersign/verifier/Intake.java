package dev.countersign.verifier;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.database.records.Callers;
import dev.countersign.database.records.Submissions;
import dev.countersign.rules.Json;
import dev.countersign.rules.Limits;
import dev.countersign.rules.Problem;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.identity.Agent;
import dev.countersign.rules.identity.Scope;
import dev.countersign.rules.policy.AgentPolicy;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.rules.proposal.Submission;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.http.Bodies;
import dev.countersign.runtime.http.ProposalBody;
import dev.countersign.runtime.identity.Permissions;
import dev.countersign.runtime.kafka.Inbox;
import dev.countersign.runtime.work.Workers;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Signatures;
import dev.countersign.schemas.UnreadableException;
import dev.countersign.schemas.avro.ProposalRequest;
import dev.countersign.schemas.avro.ProposedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * Reads the proposals topic. The proposer's records name a row that exists. One that an agent
 * published itself has no row yet, so its signature is checked and it is recorded here.
 */
final class Intake implements Inbox.Handler {
  private final ServiceContext context;
  private final Workers workers;

  Intake(ServiceContext context, Workers workers) {
    this.context = context;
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
                : admit(record));
      } catch (UnreadableException e) {
        context.bus().deadLetter(record, Inbox.unreadable(e));
      } catch (Refusal refusal) {
        context.bus().deadLetter(record, refusal.problem());
      } catch (SQLException e) {
        // Bad data and exceeded limits would fail every time, and so stop the partition for good.
        if (!String.valueOf(e.getSQLState()).matches("(22|23|54)...")) {
          throw e;
        }
        context
            .bus()
            .deadLetter(
                record,
                Problem.of(
                    Reason.INVALID_REQUEST,
                    "PostgreSQL cannot store this proposal (SQLSTATE " + e.getSQLState() + ").",
                    "Check its text and its size."));
      }
    }
    workers.offer(ids);
  }

  private UUID admit(ConsumerRecord<byte[], byte[]> record)
      throws SQLException, UnreadableException {
    Agent agent = signer(record);
    AgentPolicy policy = Permissions.require(agent, Scope.PROPOSE, context.policy().policy());
    ProposalBody body = body(record.value());
    if (body.idempotencyKey() == null) {
      throw Bodies.invalid(
          "A record on the proposals topic needs an idempotency_key.",
          "Add one: Kafka may deliver a record twice.");
    }
    Submission submission = body.submit(agent, policy, Instant.now());
    Submissions.Offer offer = new Submissions.Offer(submission, policy.limits().maxOpenProposals());
    if (!context
        .database()
        .call(connection -> Submissions.record(connection, List.of(offer)))
        .isEmpty()) {
      context.metrics().reached(State.RECEIVED);
      return submission.id();
    }
    Proposal earlier =
        context
            .database()
            .call(connection -> Submissions.earlier(connection, submission))
            .orElseThrow(() -> new Refusal(context.settings().admission().tooManyOpen()));
    // An agent that repeats itself has missed the answer.
    context.bus().repeat(earlier);
    return earlier.id();
  }

  private Agent signer(ConsumerRecord<byte[], byte[]> record) throws SQLException {
    String keyId = header(record, Signatures.KEY_HEADER);
    String signature = header(record, Signatures.SIGNATURE_HEADER);
    if (record.value() == null || !keyId.matches("\\p{Graph}{1,200}") || signature.isEmpty()) {
      throw new Refusal(
          Reason.UNAUTHENTICATED,
          "The record is not signed.",
          "Add the headers " + Signatures.KEY_HEADER + " and " + Signatures.SIGNATURE_HEADER + ".");
    }
    return context.database().call(connection -> Callers.signers(connection, keyId)).stream()
        .filter(
            signer -> Signatures.verify(signer.signingKey().reveal(), record.value(), signature))
        .findFirst()
        .orElseThrow(
            () ->
                new Refusal(
                    Reason.UNAUTHENTICATED,
                    "The signature is wrong, or the key is unknown or revoked.",
                    "Sign the record's exact bytes with HMAC-SHA256 under your signing_key, and send the result in hex."))
        .agent();
  }

  private static String header(ConsumerRecord<byte[], byte[]> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null || header.value() == null ? "" : new String(header.value(), UTF_8);
  }

  /** Avro goes through the same reader as JSON, so that both meet the same checks. */
  private static ProposalBody body(byte[] value) throws UnreadableException {
    if (Codec.kind(value) == Codec.Kind.NOT_AVRO || value.length > Limits.REQUEST_BYTES) {
      return Bodies.read(value, ProposalBody.class);
    }
    ProposalRequest request = Codec.proposalRequest(value);
    ObjectNode body =
        Json.MAPPER
            .createObjectNode()
            .put("intent", request.getIntent())
            .put("idempotency_key", request.getIdempotencyKey());
    ArrayNode statements = body.putArray("statements");
    for (ProposedStatement statement : request.getStatements()) {
      ObjectNode added =
          statements
              .addObject()
              .put("sql", statement.getSql())
              .put("name", statement.getName())
              .put("expect_rows", statement.getExpectRows());
      if (!statement.getParams().isBlank()) {
        added.set("params", Bodies.tree(statement.getParams().getBytes(UTF_8)));
      }
    }
    return Bodies.read(body, ProposalBody.class);
  }
}
