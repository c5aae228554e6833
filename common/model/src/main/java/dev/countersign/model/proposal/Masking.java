package dev.countersign.model.proposal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Row;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.SchemaChange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How a masked value is written, and where in a proposal values can be. */
public final class Masking {
  /** Stands for a masked value inside SQL or a sentence. */
  public static final String TEXT = "‹masked›";

  private Masking() {}

  /** Stands for a masked value in JSON. */
  public static JsonNode json() {
    return Json.MAPPER.createObjectNode().put("masked", true);
  }

  /** For a service that cannot read the rows, and so cannot tell which values are personal. */
  public static Proposal everything(Proposal proposal) {
    List<Statement> statements =
        proposal.submission().statements().stream()
            .map(each -> each.masking(TEXT, param -> json()))
            .toList();
    return rewrite(
        proposal,
        statements,
        text -> TEXT,
        problem -> reworded(problem, text -> TEXT),
        statement -> row -> row.masking(column -> true));
  }

  /**
   * A copy with other statements.
   *
   * @param prose masks free text: the intent, the idempotency key, comments and definitions
   * @param returned masks the rows that one of the original statements returned
   */
  public static Proposal rewrite(
      Proposal proposal,
      List<Statement> statements,
      UnaryOperator<String> prose,
      UnaryOperator<Problem> problems,
      Function<Statement, UnaryOperator<Row>> returned) {
    Submission s = proposal.submission();
    UnaryOperator<List<StatementResult>> results = all -> results(all, s.statements(), returned);
    Outcome o = proposal.outcome();
    return new Proposal(
        new Submission(
            s.id(),
            s.at(),
            s.agent(),
            statements,
            apply(s.intent(), prose),
            apply(s.idempotencyKey(), prose),
            s.undoes(),
            s.requestedBy(),
            s.undoOptions(),
            s.job() == null ? null : s.job().rewording(prose)),
        proposal.state(),
        proposal.revision(),
        proposal.misses(),
        proposal.cause(),
        proposal.verifications().stream()
            .map(
                v ->
                    new Verification(
                        v.proposalId(),
                        v.revision(),
                        v.at(),
                        v.verdict(),
                        v.policyVersion(),
                        v.cause(),
                        apply(v.effect(), effect -> effect(effect, prose)),
                        v.review(),
                        results.apply(v.results()),
                        apply(v.problem(), problems),
                        v.expiresAt()))
            .toList(),
        proposal.decisions().stream()
            .map(
                d ->
                    new Decision(
                        d.proposalId(),
                        d.revision(),
                        d.at(),
                        d.by(),
                        d.decision(),
                        d.digest(),
                        d.binding(),
                        apply(d.comment(), prose),
                        d.groups(),
                        d.keyId()))
            .toList(),
        o == null
            ? null
            : new Outcome(
                o.proposalId(),
                o.revision(),
                o.at(),
                o.state(),
                o.by(),
                apply(o.effect(), effect -> effect(effect, prose)),
                results.apply(o.results()),
                apply(o.problem(), problems)),
        proposal.waitingFor());
  }

  /** A default, a constraint or a comment in a schema change can quote a value. */
  private static EffectSummary effect(EffectSummary effect, UnaryOperator<String> prose) {
    SchemaChange change = effect.schemaChange();
    if (change == null) {
      return effect;
    }
    List<SchemaChange.Difference> differences =
        change.differences().stream()
            .map(
                each ->
                    new SchemaChange.Difference(
                        each.kind(),
                        each.name(),
                        apply(each.before(), prose),
                        apply(each.after(), prose)))
            .toList();
    return new EffectSummary(
        effect.digest(),
        effect.rows(),
        effect.tables(),
        new SchemaChange(
            change.table(),
            prose.apply(change.sql()),
            change.role(),
            change.searchPath(),
            change.settings(),
            differences),
        effect.leftOut(),
        effect.growing());
  }

  private static List<StatementResult> results(
      List<StatementResult> results,
      List<Statement> statements,
      Function<Statement, UnaryOperator<Row>> returned) {
    List<StatementResult> masked = new ArrayList<>();
    for (StatementResult result : results) {
      List<Row> rows = result.returning();
      masked.add(
          new StatementResult(
              result.rowCount(),
              rows == null || masked.size() >= statements.size()
                  ? null
                  : rows.stream().map(returned.apply(statements.get(masked.size()))).toList()));
    }
    return masked;
  }

  /** The problem with each of its texts masked. */
  public static Problem reworded(Problem p, UnaryOperator<String> mask) {
    return new Problem(
        p.reason(),
        mask.apply(p.message()),
        mask.apply(p.hint()),
        p.sqlstate(),
        p.statement(),
        p.position(),
        apply(p.missingName(), mask),
        p.candidates(),
        null);
  }

  private static <T> @Nullable T apply(@Nullable T value, UnaryOperator<T> mask) {
    return value == null ? null : mask.apply(value);
  }
}
