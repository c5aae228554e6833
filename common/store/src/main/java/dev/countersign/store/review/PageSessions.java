package dev.countersign.store.review;

import dev.countersign.model.Hashes;
import dev.countersign.model.Secret;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sessions of the review page. Only a hash of each one's secret is stored. */
public final class PageSessions {
  /** Whose a session is. */
  public sealed interface Holder {}

  /** A reviewer who signed in with one of Countersign's tokens, or with its link. */
  public record ByToken(String keyId) implements Holder {}

  /** A person as their OpenID provider described them when they signed in. */
  public record ByProvider(String name, @Nullable String tenant, Set<String> groups)
      implements Holder {}

  private PageSessions() {}

  /** Returns the secret for the browser's cookie. */
  public static Secret open(Connection connection, Holder holder, Duration lifetime)
      throws SQLException {
    Secret session = Secret.random();
    ByProvider person = holder instanceof ByProvider given ? given : null;
    Jdbc.update(
        connection,
        "INSERT INTO countersign_state.session (secret_hash, key_id, name, tenant, groups, expires_at)"
            + " VALUES (?, ?, ?, ?, ?, clock_timestamp() + ? * interval '1 s')",
        Hashes.sha256(session.reveal()),
        holder instanceof ByToken token ? token.keyId() : null,
        person == null ? null : person.name(),
        person == null ? null : person.tenant(),
        person == null ? Set.of() : person.groups(),
        lifetime.toSeconds());
    return session;
  }

  /** Empty if the session has ended or expired. */
  public static Optional<Holder> holder(Connection connection, Secret session) throws SQLException {
    return Jdbc.first(
        connection,
        "SELECT key_id, name, tenant, groups FROM countersign_state.session"
            + " WHERE secret_hash = ? AND expires_at > clock_timestamp()",
        row ->
            row.getString("key_id") != null
                ? new ByToken(row.getString("key_id"))
                : new ByProvider(
                    row.getString("name"),
                    row.getString("tenant"),
                    Set.copyOf(Jdbc.texts(row, "groups"))),
        Hashes.sha256(session.reveal()));
  }

  public static int end(Connection connection, Secret session) throws SQLException {
    return Jdbc.update(
        connection,
        "DELETE FROM countersign_state.session WHERE secret_hash = ?",
        Hashes.sha256(session.reveal()));
  }
}
