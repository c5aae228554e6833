package dev.countersign.guard.errors;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.guard.syntax.WordList;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns PostgreSQL's errors into problems that an agent can act on and may see. */
public final class ErrorExplainer {
  private static final Map<String, String> CONDITIONS = conditions();
  private static final Pattern QUALIFIER = Pattern.compile("([\\p{L}\\p{N}_$]*+)\\.(?=\\S)");

  private ErrorExplainer() {}

  public static Problem explain(
      DatabaseError error, @Nullable CheckedStatement statement, AgentView view) {
    boolean unseen = isAboutUnseenSchema(error, view);
    String state = unseen ? "42501" : error.sqlstate();
    String condition = condition(state);
    Optional<String> shown =
        unseen ? Optional.empty() : new ErrorText(error, statement, view).shown();
    String message =
        shown.map(text -> Refusals.clip(text, 1000)).orElseGet(() -> inOwnWords(state));
    return Problem.ofCondition(condition, state, message, hint(state, shown.isPresent(), view));
  }

  private static String inOwnWords(String sqlstate) {
    return switch (sqlstate) {
      case "25006" -> "The statement writes, and this is a read.";
      case "40001", "40P01", "55P03" -> "Another transaction was in the way.";
      case "42501" ->
          "Permission denied: the agent's role lacks a privilege, or a row-level security policy refuses the row.";
      case "57014" -> "The statements did not finish in time.";
      default ->
          "PostgreSQL reported "
              + condition(sqlstate)
              + ". Its message is withheld from this agent.";
    };
  }

  /** PostgreSQL's name for an SQLSTATE, or for its class if it has none of its own. */
  public static String condition(String sqlstate) {
    return switch (sqlstate) {
      case "57014" -> Reason.STATEMENT_TIMEOUT.code();
      case "55P03" -> Reason.LOCK_TIMEOUT.code();
      default -> {
        String general = sqlstate.length() == 5 ? sqlstate.substring(0, 2) + "000" : "";
        yield CONDITIONS.getOrDefault(
            sqlstate, CONDITIONS.getOrDefault(general, "raise_exception"));
      }
    };
  }

  /**
   * A value such as {@code 's.x'::regconfig} makes PostgreSQL look for a schema. A missing one is
   * 3F000, and a hidden one 42501 or, with the name in the message, 42704. All get one answer.
   */
  private static boolean isAboutUnseenSchema(DatabaseError error, AgentView view) {
    return error.sqlstate().equals("3F000")
        || (error.sqlstate().equals("42704")
            && QUALIFIER
                .matcher(error.message())
                .results()
                .map(found -> found.group(1))
                .anyMatch(
                    name -> !view.canSeeSchema(name) && !name.equals(AgentView.SYSTEM_SCHEMA)));
  }

  private static String hint(String sqlstate, boolean shown, AgentView view) {
    return switch (sqlstate) {
      case "23502" -> "Give that column a value; the catalog shows which columns may be null.";
      case "23503" ->
          "Refer to a row that exists, or first change the rows that refer to this one.";
      case "23505" ->
          "A row with that key exists. Update it, use ON CONFLICT, or choose another value.";
      case "23514" -> "Choose values that the constraint accepts.";
      case "21000" -> "Make the subquery or the join match at most one row for each target row.";
      case "22001" -> "Shorten the value; the catalog shows the column's length.";
      case "22012" -> "Guard the divisor, as in x / NULLIF(y, 0).";
      case "25006" -> "A read cannot write. Send this statement as a proposal.";
      case "40001", "40P01" -> "Try again.";
      case "42501" -> "The agent's role may not do this. The catalog shows what it may do.";
      case "42702" -> "Put the table's name or alias before the column.";
      case "42803" -> "Add the column to GROUP BY, or wrap it in an aggregate.";
      case "428C9" -> "Leave that column out: the database fills it.";
      case "42804", "42846", "42883", "42725", "42P08", "42P18" ->
          "Check the arguments and their types in the catalog, and add a cast such as $1::bigint.";
      case "42P01", "42703", "42704" -> "Check the name against the catalog.";
      case "42601", "0A000" -> "This server's version of PostgreSQL needs it written another way.";
      case "44000" -> "Choose values with which the view still shows the row.";
      case "55000" -> "If the target is a view that cannot be written, write to its table.";
      case "55P03" -> "Another transaction holds a lock on these rows. Try again shortly.";
      case "57014" ->
          "The limit is %d ms. Filter on an indexed column, or do the work in smaller parts."
              .formatted(view.agent().limits().statementTimeout().toMillis());
      default -> generalHint(sqlstate, shown);
    };
  }

  private static String generalHint(String sqlstate, boolean shown) {
    if (sqlstate.startsWith("22")) {
      return "Check each value against its column's type; the catalog lists types and enum labels.";
    }
    return sqlstate.startsWith("P0")
        ? "One of the database's own triggers or functions refused this. "
            + (shown ? "Follow its message." : "Ask an operator what it requires.")
        : "Correct the statement and send it again.";
  }

  private static Map<String, String> conditions() {
    Map<String, String> names = new HashMap<>();
    for (String entry : WordList.read(ErrorExplainer.class, "conditions.txt")) {
      names.put(entry.substring(0, 5), entry.substring(6));
    }
    return Map.copyOf(names);
  }
}
