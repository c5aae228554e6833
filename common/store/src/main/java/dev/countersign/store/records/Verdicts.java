package dev.countersign.store.records;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.countersign.model.Json;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Verification;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Records verdicts, many in one statement. One is dropped if its proposal has moved on, so a
 * revision has one verification however many verifiers looked at it.
 */
public final class Verdicts {
  private record Line(
      @JsonUnwrapped Verification verification,
      @Nullable String by,
      @JsonRawValue @Nullable String changes,
      @Nullable EffectBinding seal) {}

  private Verdicts() {}

  /** Returns the ids of the proposals whose verdicts were recorded. */
  public static Set<UUID> write(Database database, List<Verdict> verdicts) throws SQLException {
    Database.Work<Set<UUID>> work = connection -> write(connection, verdicts);
    return verdicts.stream().anyMatch(verdict -> verdict.inFirstPart() < verdict.changes().size())
        ? database.transaction(work)
        : database.call(work);
  }

  private static Set<UUID> write(Connection connection, List<Verdict> verdicts)
      throws SQLException {
    verdicts.forEach(
        each -> ProposalLifecycle.require(State.RECEIVED, each.verification().verdict()));
    List<Line> lines =
        verdicts.stream()
            .map(
                verdict ->
                    new Line(
                        verdict.verification(),
                        verdict.rule() == null ? null : Decision.RULE_PREFIX + verdict.rule(),
                        verdict.firstPart() == null ? null : verdict.firstPart().changes(),
                        verdict.binding()))
            .toList();
    Set<UUID> recorded = ProposalLifecycle.verify(connection, Json.write(lines));
    for (Verdict verdict : verdicts) {
      Verification verification = verdict.verification();
      int next = verdict.inFirstPart();
      for (int number = 1;
          next < verdict.changes().size() && recorded.contains(verification.proposalId());
          number++) {
        Verdict.Part part = Verdict.part(verdict.changes(), next);
        next = part.end();
        Jdbc.update(
            connection,
            "INSERT INTO countersign_state.preview (proposal_id, revision, part, first_ordinal, changes) VALUES (?, ?, ?, ?, ?::json)",
            verification.proposalId(),
            verification.revision(),
            number,
            part.firstOrdinal(),
            part.changes());
      }
    }
    return recorded;
  }
}
