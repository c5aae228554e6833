package dev.countersign.reviewer.signin;

import dev.countersign.model.Hashes;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Secret;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.platform.identity.Person;
import dev.countersign.platform.settings.AuthSettings;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Callers;
import dev.countersign.store.review.SignInLinks;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who is signed in. A session's rights are worked out afresh at every request, so revoking a token,
 * or taking a group out of the settings, ends them at once.
 */
public final class Sessions {
  public static final Duration LIFETIME = Duration.ofHours(12);

  private record Stored(@Nullable String keyId, Person person) {}

  private final Database database;
  private final AuthSettings auth;

  public Sessions(Database database, AuthSettings auth) {
    this.database = database;
    this.auth = auth;
  }

  public Optional<String> linkHolder(String code) throws SQLException {
    return database.call(connection -> SignInLinks.holder(connection, code));
  }

  public Secret withLink(String code) throws SQLException {
    return database.transaction(
        transaction ->
            open(
                transaction,
                SignInLinks.redeem(transaction, code).orElseThrow(Sessions::spentLink),
                null));
  }

  public Secret withToken(String token) throws SQLException {
    return database.call(
        connection -> {
          Caller caller =
              Callers.withToken(connection, Hashes.sha256(token.strip()))
                  .filter(Reviewer.class::isInstance)
                  .orElseThrow(
                      () ->
                          new Refusal(
                              Reason.FORBIDDEN,
                              "That is not a reviewer's token, or it has been revoked.",
                              "An operator makes one with countersign token create --reviewer NAME."));
          return open(connection, caller.keyId(), null);
        });
  }

  public Secret withProvider(Person person) throws SQLException {
    return database.call(connection -> open(connection, null, person));
  }

  public Optional<Reviewer> reviewer(Secret session) throws SQLException {
    return database.call(
        connection -> {
          Optional<Stored> stored =
              Jdbc.first(
                  connection,
                  "SELECT key_id, coalesce(name, '') AS name, tenant, groups FROM countersign_state.session WHERE secret_hash = ? AND expires_at > clock_timestamp()",
                  row ->
                      new Stored(
                          row.getString("key_id"),
                          new Person(
                              row.getString("name"),
                              row.getString("tenant"),
                              Set.copyOf(Jdbc.texts(row, "groups")))),
                  Hashes.sha256(session.reveal()));
          String keyId = stored.map(Stored::keyId).orElse(null);
          return keyId == null
              ? stored.map(Stored::person).flatMap(person -> person.asReviewer(auth))
              : Callers.withKeyId(connection, keyId)
                  .map(holder -> Permissions.withGroups((Reviewer) holder, auth));
        });
  }

  public void end(Secret session) throws SQLException {
    database.update(
        "DELETE FROM countersign_state.session WHERE secret_hash = ?",
        Hashes.sha256(session.reveal()));
  }

  public static Refusal spentLink() {
    return new Refusal(
        Reason.FORBIDDEN,
        "This link has been used or has expired.",
        "Ask an operator for a new one, or sign in another way.");
  }

  private static Secret open(Connection connection, @Nullable String keyId, @Nullable Person person)
      throws SQLException {
    Secret session = Secret.random();
    Jdbc.update(
        connection,
        "INSERT INTO countersign_state.session VALUES (?, ?, ?, ?, ?, clock_timestamp() + ? * interval '1 s')",
        Hashes.sha256(session.reveal()),
        keyId,
        person == null ? null : person.name(),
        person == null ? null : person.tenant(),
        person == null ? Set.of() : person.groups(),
        LIFETIME.toSeconds());
    return session;
  }
}
