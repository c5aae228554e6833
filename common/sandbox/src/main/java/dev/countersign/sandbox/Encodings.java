package dev.countersign.sandbox;

import dev.countersign.model.Problem;
import dev.countersign.model.Refusal;
import java.sql.SQLException;

/**
 * Recognises a stored value that cannot be sent as UTF-8, such as a Latin-1 byte in a SQL_ASCII
 * database. The error comes as the rows leave the server, after the role's function has returned.
 */
final class Encodings {
  private static final String INVALID_BYTES = "22021";
  private static final String UNTRANSLATABLE = "22P05";

  private Encodings() {}

  /** In a read, an untranslatable character is more likely the request's own. */
  static boolean isStrayByte(SQLException failure, Sandbox.Mode mode) {
    return INVALID_BYTES.equals(failure.getSQLState())
        || (UNTRANSLATABLE.equals(failure.getSQLState())
            && (mode == Sandbox.Mode.DRY_RUN || mode == Sandbox.Mode.COMMIT));
  }

  /** The server's own message quotes the bytes, which the agent may have no right to see. */
  static Refusal refusal(SQLException failure) {
    boolean invalid = INVALID_BYTES.equals(failure.getSQLState());
    return new Refusal(
        Problem.ofCondition(
            invalid ? "character_not_in_repertoire" : "untranslatable_character",
            invalid ? INVALID_BYTES : UNTRANSLATABLE,
            "A value that the statement reads or changes has a byte that cannot be read as UTF-8.",
            "Leave that row out, or ask a person to correct its text. A change records the whole row, whichever column it sets."));
  }
}
