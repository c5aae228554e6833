package dev.countersign.store.records;

import dev.countersign.model.Json;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Records new proposals. */
public final class Submissions {
  /**
   * A submission to record.
   *
   * @param maxOpen how many open proposals its lane may hold
   * @param overKafka whether its agent reads the answer from the topics, by its idempotency key
   */
  public record Offer(
      Submission submission, int maxOpen, boolean overKafka, @Nullable String encryptedSecrets) {
    public Offer(Submission submission, int maxOpen) {
      this(submission, maxOpen, false, null);
    }

    public Offer cameOverKafka() {
      return new Offer(submission, maxOpen, true, encryptedSecrets);
    }
  }

  private record Line(
      UUID id,
      String agent,
      @Nullable String keyId,
      @Nullable String tenant,
      @Nullable String workspace,
      List<String> readWorkspaces,
      @Nullable String onBehalfOf,
      List<Statement> statements,
      @Nullable String intent,
      @Nullable String idempotencyKey,
      List<UUID> undoes,
      @Nullable String requestedBy,
      @Nullable UndoOptions undoOptions,
      @Nullable JobRole job,
      String lane,
      int maxOpen,
      boolean overKafka,
      @Nullable String secrets) {}

  private Submissions() {}

  /**
   * Records the offers in one statement, and returns the ids of those that were taken. One is left
   * out when its idempotency key has been used or its lane is full: {@link #earlier} tells which.
   */
  public static Set<UUID> record(Connection connection, List<Offer> offers) throws SQLException {
    List<Line> lines = offers.stream().map(Submissions::line).toList();
    return ProposalLifecycle.receive(connection, Json.write(lines));
  }

  /**
   * The proposal that {@code submission} repeats, if any. Throws if its key was used for something
   * else.
   */
  public static Optional<Proposal> earlier(Connection connection, Submission submission)
      throws SQLException {
    String key = submission.idempotencyKey();
    Optional<Proposal> earlier =
        key == null ? Optional.empty() : Proposals.withKey(connection, submission.agent(), key);
    if (earlier.isPresent() && !earlier.get().submission().asksTheSameAs(submission)) {
      throw new Refusal(
          Reason.IDEMPOTENCY_CONFLICT,
          "This idempotency_key was used for different statements, in proposal "
              + earlier.get().id()
              + ".",
          "Use a new key for a new change; repeat a key only to retry the same request.");
    }
    if (key != null && earlier.isEmpty() && wasUsed(connection, submission.agent(), key)) {
      throw new Refusal(
          Reason.IDEMPOTENCY_CONFLICT,
          "This idempotency_key was used by a proposal whose record has since expired or been erased. Nothing was run again.",
          "Read the rows to see whether the change was made. Use a new key for a new change.");
    }
    return earlier;
  }

  private static boolean wasUsed(Connection connection, Agent agent, String key)
      throws SQLException {
    return Jdbc.first(
            connection,
            "SELECT countersign_state.is_used_key(?, ?, ?, ?)",
            row -> row.getBoolean(1),
            agent.name(),
            agent.tenant(),
            agent.workspace(),
            key)
        .orElseThrow();
  }

  private static Line line(Offer offer) {
    Submission s = offer.submission();
    Agent agent = s.agent();
    return new Line(
        s.id(),
        agent.name(),
        agent.keyId(),
        agent.tenant(),
        agent.workspace(),
        agent.readWorkspaces(),
        agent.onBehalfOf(),
        s.statements(),
        s.intent(),
        s.idempotencyKey(),
        s.undoes(),
        s.requestedBy(),
        s.undoOptions().unlessDefault(),
        s.job(),
        agent.lane().key(),
        offer.maxOpen(),
        offer.overKafka(),
        offer.encryptedSecrets());
  }
}
