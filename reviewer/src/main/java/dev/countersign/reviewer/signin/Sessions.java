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
import dev.countersign.store.records.Callers;
import dev.countersign.store.review.PageSessions;
import dev.countersign.store.review.SignInLinks;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/**
 * Who is signed in. A session's rights are worked out afresh at every request, so revoking a token,
 * or taking a group out of the settings, ends them at once.
 */
public final class Sessions {
  public static final Duration LIFETIME = Duration.ofHours(12);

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
            PageSessions.open(
                transaction,
                new PageSessions.ByToken(
                    SignInLinks.redeem(transaction, code).orElseThrow(Sessions::spentLink)),
                LIFETIME));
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
          return PageSessions.open(
              connection,
              new PageSessions.ByToken(Objects.requireNonNull(caller.keyId())),
              LIFETIME);
        });
  }

  public Secret withProvider(Person person) throws SQLException {
    return database.call(
        connection ->
            PageSessions.open(
                connection,
                new PageSessions.ByProvider(person.name(), person.tenant(), person.groups()),
                LIFETIME));
  }

  public Optional<Reviewer> reviewer(Secret session) throws SQLException {
    return database.call(
        connection -> {
          PageSessions.Holder holder = PageSessions.holder(connection, session).orElse(null);
          if (holder instanceof PageSessions.ByToken token) {
            return Callers.withKeyId(connection, token.keyId())
                .map(caller -> Permissions.withGroups((Reviewer) caller, auth));
          }
          return holder instanceof PageSessions.ByProvider given
              ? new Person(given.name(), given.tenant(), given.groups()).asReviewer(auth)
              : Optional.empty();
        });
  }

  public void end(Secret session) throws SQLException {
    database.call(connection -> PageSessions.end(connection, session));
  }

  public static Refusal spentLink() {
    return new Refusal(
        Reason.FORBIDDEN,
        "This link has been used or has expired.",
        "Ask an operator for a new one, or sign in another way.");
  }
}
