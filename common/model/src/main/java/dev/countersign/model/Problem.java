package dev.countersign.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A refusal, in the one shape that HTTP, MCP and Kafka share. Its text is safe to show to the
 * agent.
 *
 * @param reason a {@link Reason}'s code, or one of PostgreSQL's condition names
 * @param hint what to do next
 * @param statement which statement, from 1
 * @param position where in that statement, in code points from 1
 * @param conflicts what an undo cannot put back; unlike the rest, not for the agent
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Problem(
    String reason,
    String message,
    String hint,
    @Nullable String sqlstate,
    @Nullable Integer statement,
    @Nullable Integer position,
    @Nullable String missingName,
    @Nullable List<Candidate> candidates,
    @Nullable List<UndoConflict> conflicts) {

  /** A visible name that is close to a missing one. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Candidate(
      @Nullable String relation,
      @Nullable String attribute,
      @Nullable String function,
      int distance) {}

  public static Problem of(Reason reason, String message, String hint) {
    return new Problem(reason.code(), message, hint, null, null, null, null, null, null);
  }

  public static Problem ofCondition(
      String condition, String sqlstate, String message, String hint) {
    return new Problem(condition, message, hint, sqlstate, null, null, null, null, null);
  }

  public boolean is(Reason other) {
    return reason.equals(other.code());
  }

  public Problem withSqlstate(String code) {
    return new Problem(
        reason, message, hint, code, statement, position, missingName, candidates, conflicts);
  }

  public Problem withConflicts(@Nullable List<UndoConflict> found) {
    return new Problem(
        reason, message, hint, sqlstate, statement, position, missingName, candidates, found);
  }

  public Problem inStatement(int number) {
    return new Problem(
        reason, message, hint, sqlstate, number, position, missingName, candidates, conflicts);
  }

  public Problem at(int codePoint) {
    return new Problem(
        reason, message, hint, sqlstate, statement, codePoint, missingName, candidates, conflicts);
  }

  public Problem missing(@Nullable String name, List<Candidate> near) {
    return new Problem(
        reason, message, hint, sqlstate, statement, position, name, List.copyOf(near), conflicts);
  }
}
