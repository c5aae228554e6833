package dev.countersign.store.review;

import dev.countersign.model.Hashes;
import dev.countersign.model.Secret;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/** Links that sign a reviewer in to the page, once. */
public final class SignInLinks {
  public static final Duration LIFETIME = Duration.ofHours(24);

  private static final String USABLE =
      " l.code_hash = ? AND l.expires_at > clock_timestamp()"
          + " AND c.key_id = l.key_id AND c.kind = 'reviewer' AND c.revoked_at IS NULL";

  private SignInLinks() {}

  /**
   * A new link for a reviewer's token.
   *
   * @param linkBase where people reach the page, without a slash at its end
   */
  public static String create(Connection connection, String keyId, String linkBase)
      throws SQLException {
    String code = Secret.random().reveal();
    Jdbc.update(
        connection,
        "INSERT INTO countersign_state.sign_in_link VALUES (?, ?, clock_timestamp() + ? * interval '1 s')",
        Hashes.sha256(code),
        keyId,
        LIFETIME.toSeconds());
    return linkBase + "/sign-in?code=" + code;
  }

  /** The name of the person whom the link would sign in. Looking does not use it up. */
  public static Optional<String> holder(Connection connection, String code) throws SQLException {
    return Jdbc.first(
        connection,
        "SELECT c.name FROM countersign_state.sign_in_link l, countersign_state.credential c WHERE"
            + USABLE,
        row -> row.getString(1),
        Hashes.sha256(code));
  }

  /** Uses the link up, and returns its token's id. Of two callers at once, one gets nothing. */
  public static Optional<String> redeem(Connection connection, String code) throws SQLException {
    return Jdbc.first(
        connection,
        "DELETE FROM countersign_state.sign_in_link l USING countersign_state.credential c WHERE"
            + USABLE
            + " RETURNING l.key_id",
        row -> row.getString(1),
        Hashes.sha256(code));
  }
}
