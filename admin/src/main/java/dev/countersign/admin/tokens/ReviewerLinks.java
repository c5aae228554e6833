package dev.countersign.admin.tokens;

import dev.countersign.model.Failure;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Credentials;
import dev.countersign.store.review.SignInLinks;
import java.sql.Connection;
import java.sql.SQLException;

/** Makes a further sign-in link for a reviewer's token, and records that it did. */
public final class ReviewerLinks {
  private ReviewerLinks() {}

  public static String issue(Connection connection, String keyId, String linkBase, String actor)
      throws SQLException {
    Credentials.Entry entry =
        Credentials.list(connection).stream()
            .filter(
                each ->
                    each.keyId().equals(keyId)
                        && each.kind().equals("reviewer")
                        && each.revokedAt() == null)
            .findFirst()
            .orElseThrow(
                () ->
                    Failure.refused(
                        "No active reviewer has that key id. `countersign token list` shows them."));
    return Jdbc.transaction(
        connection,
        transaction -> {
          AdminEvents.record(transaction, "token_link", actor, entry);
          return SignInLinks.create(transaction, keyId, linkBase);
        });
  }
}
