package dev.countersign.verifier;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.api.ProposalBody;
import dev.countersign.api.ProposalOffers;
import dev.countersign.model.Json;
import dev.countersign.model.Limits;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Submission;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.Metrics;
import dev.countersign.platform.http.Bodies;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.platform.kafka.Bus;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.schemas.Codec;
import dev.countersign.schemas.Signatures;
import dev.countersign.schemas.UnreadableException;
import dev.countersign.schemas.avro.ProposalRequest;
import dev.countersign.schemas.avro.ProposedStatement;
import dev.countersign.store.Database;
import dev.countersign.store.records.Callers;
import dev.countersign.store.records.ProposalLifecycle;
import dev.countersign.store.records.SecretCipher;
import dev.countersign.store.records.Submissions;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Checks and records a proposal that an agent has signed and published itself. */
final class SignedProposals {
  private final Database database;
  private final LivePolicy livePolicy;
  private final Bus bus;
  private final AdmissionSettings admission;
  private final Metrics metrics;
  private final ProposalOffers offers;
  private final SecretCipher cipher;

  SignedProposals(
      Database database,
      LivePolicy livePolicy,
      Bus bus,
      AdmissionSettings admission,
      Metrics metrics,
      ProposalOffers offers,
      SecretCipher cipher) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.bus = bus;
    this.admission = admission;
    this.metrics = metrics;
    this.offers = offers;
    this.cipher = cipher;
  }

  /** Returns the proposal's id, or throws a {@link Refusal}. */
  UUID admit(ConsumerRecord<byte[], byte[]> record) throws SQLException, UnreadableException {
    Agent agent = signer(record);
    AgentPolicy policy = Permissions.require(agent, Scope.PROPOSE, livePolicy.current().policy());
    ProposalBody body = body(record.value());
    if (body.idempotencyKey() == null) {
      throw Bodies.invalid(
          "A record on the proposals topic needs an idempotency_key.",
          "Add one: Kafka may deliver a record twice.");
    }
    if (body.hasSecrets()) {
      throw new Refusal(
          Reason.SECRET_EXPOSED,
          "A record with secret_params is refused, because Kafka keeps it as it was sent.",
          "Choose a new secret, and propose it over HTTP or MCP.");
    }
    Submissions.Offer offer = offers.of(body, agent, policy).cameOverKafka();
    Submission submission = offer.submission();
    bus.requireLoggable(submission);
    if (!database.call(connection -> Submissions.record(connection, List.of(offer))).isEmpty()) {
      metrics.reached(State.RECEIVED);
      return submission.id();
    }
    Proposal earlier =
        database
            .call(connection -> Submissions.earlier(connection, submission))
            .orElseThrow(() -> new Refusal(admission.tooManyOpen()));
    // An agent that repeats itself has missed the answer.
    database.call(connection -> ProposalLifecycle.answerAgain(connection, earlier));
    bus.sendNotices(earlier.id());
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
    return database.call(connection -> Callers.signers(connection, cipher, keyId)).stream()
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
