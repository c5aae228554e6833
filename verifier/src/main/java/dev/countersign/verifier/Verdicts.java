package dev.countersign.verifier;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.countersign.model.Json;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Verification;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Records verdicts, many in one statement. One is dropped if its proposal has moved on, so a
 * revision has one verification however many verifiers looked at it.
 */
final class Verdicts {
  /**
   * The joins to {@code verified} put each verification before its decision or outcome in the log.
   */
  private static final String RECORD =
      """
      WITH given AS (
        SELECT * FROM json_to_recordset(?::json) AS (
          proposal_id uuid, revision int, verdict text, policy_version bigint, cause text, effect json, review json,
          results json, problem json, expires_at timestamptz, by text, changes json, seal json)),
      moved AS (
        UPDATE countersign_state.progress g
        SET state = n.verdict, expires_at = n.expires_at, attempts = 0, touched_at = clock_timestamp()
        FROM given n
        WHERE g.proposal_id = ANY (ARRAY(SELECT proposal_id FROM given WHERE verdict <> 'rejected'))
          AND g.proposal_id = n.proposal_id AND g.state = 'received' AND g.revision = n.revision
        RETURNING n.*),
      closed AS (
        DELETE FROM countersign_state.progress g USING given n
        WHERE g.proposal_id = ANY (ARRAY(SELECT proposal_id FROM given WHERE verdict = 'rejected'))
          AND g.proposal_id = n.proposal_id AND g.state = 'received' AND g.revision = n.revision
        RETURNING n.*),
      verified AS (
        INSERT INTO countersign.verification
          (proposal_id, revision, verdict, policy_version, cause, effect, review, results, problem, expires_at)
        SELECT proposal_id, revision, verdict, policy_version, cause, effect, review, results, problem, expires_at
        FROM (TABLE moved UNION ALL TABLE closed) won
        RETURNING proposal_id),
      decided AS (
        INSERT INTO countersign.decision (proposal_id, revision, by, decision, digest, groups)
        SELECT proposal_id, revision, by, 'approve', effect ->> 'digest', '[]'
        FROM moved JOIN verified USING (proposal_id) WHERE by IS NOT NULL),
      ended AS (
        INSERT INTO countersign.outcome (proposal_id, revision, state, results, problem)
        SELECT proposal_id, revision, verdict, '[]', problem FROM closed JOIN verified USING (proposal_id)),
      previewed AS (
        INSERT INTO countersign_state.preview (proposal_id, revision, part, first_ordinal, changes, seal)
        SELECT proposal_id, revision, 0, 0, changes, seal FROM moved WHERE changes IS NOT NULL)
      SELECT proposal_id FROM verified
      """;

  private record Line(
      @JsonUnwrapped Verification verification,
      @Nullable String by,
      @JsonRawValue @Nullable String changes,
      @Nullable EffectBinding seal) {}

  private final Database database;

  Verdicts(Database database) {
    this.database = database;
  }

  /** Returns the ids of the proposals whose verdicts were recorded. */
  Set<UUID> write(List<Verdict> verdicts) throws SQLException {
    Database.Work<Set<UUID>> work = connection -> write(connection, verdicts);
    return verdicts.stream().anyMatch(verdict -> verdict.preview().size() > 1)
        ? database.transaction(work)
        : database.call(work);
  }

  private static Set<UUID> write(Connection connection, List<Verdict> verdicts)
      throws SQLException {
    List<Line> lines =
        verdicts.stream()
            .map(
                verdict ->
                    new Line(
                        verdict.verification(),
                        verdict.rule() == null ? null : Decision.RULE_PREFIX + verdict.rule(),
                        verdict.preview().isEmpty() ? null : verdict.preview().get(0).changes(),
                        verdict.seal()))
            .toList();
    Set<UUID> recorded =
        new HashSet<>(
            Jdbc.query(connection, RECORD, row -> row.getObject(1, UUID.class), Json.write(lines)));
    for (Verdict verdict : verdicts) {
      Verification verification = verdict.verification();
      for (int part = 1;
          part < verdict.preview().size() && recorded.contains(verification.proposalId());
          part++) {
        Jdbc.update(
            connection,
            "INSERT INTO countersign_state.preview (proposal_id, revision, part, first_ordinal, changes) VALUES (?, ?, ?, ?, ?::json)",
            verification.proposalId(),
            verification.revision(),
            part,
            verdict.preview().get(part).firstOrdinal(),
            verdict.preview().get(part).changes());
      }
    }
    return recorded;
  }
}
