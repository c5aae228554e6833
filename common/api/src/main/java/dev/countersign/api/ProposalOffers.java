package dev.countersign.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.proposal.SecretValues;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.store.records.SecretParameters;
import dev.countersign.store.records.Submissions;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns requests into what may be recorded, whether they come from an agent or from a person. */
public final class ProposalOffers {
  private final Clock clock;
  private final SecretParameters store;

  public ProposalOffers(Clock clock, SecretParameters store) {
    this.clock = clock;
    this.store = store;
  }

  /**
   * Checks the request's form, gives it an id, and takes its secrets out. What the SQL says is the
   * verifier's to judge.
   */
  public Submissions.Offer of(ProposalBody body, Agent agent, AgentPolicy policy) {
    String intent = body.intent();
    String idempotencyKey = body.idempotencyKey();
    List<Statement> statements = new ArrayList<>();
    List<JsonNode> values = new ArrayList<>();
    for (Statement statement : body.resolve(policy)) {
      statements.add(withoutSecrets(statement, values, idempotencyKey));
    }
    SecretValues secrets = new SecretValues(values);
    if (!secrets.isEmpty()
        && secrets.occursIn(Json.write(Arrays.asList(statements, intent, idempotencyKey)))) {
      throw new Refusal(
          Reason.SECRET_EXPOSED,
          "A secret parameter also stands in the SQL, the intent, the idempotency key or another parameter.",
          "Those are recorded, so take it out of them. Nothing was recorded yet.");
    }
    Instant now = clock.instant();
    UUID id = Submission.newId(now);
    return new Submissions.Offer(
        new Submission(
            id,
            now,
            agent,
            statements,
            intent,
            idempotencyKey,
            List.of(),
            null,
            UndoOptions.DEFAULT,
            null),
        policy.limits().maxOpenProposals(),
        false,
        secrets.isEmpty() ? null : store.encrypt(id, secrets));
  }

  /** Moves the statement's secrets to the end of {@code values}. */
  private Statement withoutSecrets(
      Statement statement, List<JsonNode> values, @Nullable String idempotencyKey) {
    if (statement.secretParams().isEmpty()) {
      return statement;
    }
    List<JsonNode> params = new ArrayList<>(statement.params());
    List<JsonNode> own = new ArrayList<>();
    statement
        .secretParams()
        .forEach(number -> own.add(params.set(number - 1, SecretValues.placeholder())));
    values.addAll(own);
    return new Statement(
        statement.sql(),
        params,
        statement.expectRows(),
        statement.name(),
        statement.secretParams(),
        idempotencyKey == null ? null : store.check(idempotencyKey, new SecretValues(own)));
  }
}
