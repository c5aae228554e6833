package dev.countersign.store.records;

import dev.countersign.model.Secret;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Looks up who holds a credential that is still good. */
public final class Callers {
  private static final String LIVE =
      " FROM countersign_state.credential c JOIN countersign_state.credential_secret s USING (key_id)"
          + " WHERE c.revoked_at IS NULL AND (s.valid_until IS NULL OR s.valid_until > clock_timestamp())";

  /** An agent, and one of the keys with which it may sign. During a rotation it has two. */
  public record Signer(Agent agent, Secret signingKey) {}

  private Callers() {}

  public static Optional<Caller> withToken(Connection connection, String tokenHash)
      throws SQLException {
    return Jdbc.first(
        connection, "SELECT c.*" + LIVE + " AND s.token_hash = ?", Callers::read, tokenHash);
  }

  public static Optional<Caller> withKeyId(Connection connection, String keyId)
      throws SQLException {
    return Jdbc.first(
        connection,
        "SELECT * FROM countersign_state.credential WHERE key_id = ? AND revoked_at IS NULL",
        Callers::read,
        keyId);
  }

  /** Only the verifier's login may read signing keys. One that cannot be decrypted is left out. */
  public static List<Signer> signers(Connection connection, SecretCipher cipher, String keyId)
      throws SQLException {
    return Jdbc.query(
            connection,
            "SELECT c.*, s.signing_key"
                + LIVE
                + " AND c.key_id = ? AND c.kind = 'agent' AND s.signing_key IS NOT NULL",
            row -> {
              Agent agent = (Agent) read(row);
              return cipher
                  .decrypt(keyId, row.getString("signing_key"))
                  .map(key -> new Signer(agent, key));
            },
            keyId)
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Those of the key ids that have been revoked. */
  public static Set<String> revoked(Connection connection, Collection<String> keyIds)
      throws SQLException {
    return Set.copyOf(
        Jdbc.query(
            connection,
            "SELECT key_id FROM countersign_state.credential WHERE key_id = ANY (?) AND revoked_at IS NOT NULL",
            row -> row.getString(1),
            keyIds));
  }

  /** Reads a row of the credential table. */
  public static Caller read(ResultSet row) throws SQLException {
    String name = row.getString("name");
    String keyId = row.getString("key_id");
    String tenant = row.getString("tenant");
    return row.getString("kind").equals("agent")
        ? new Agent(
            name,
            keyId,
            tenant,
            row.getString("workspace"),
            Jdbc.texts(row, "read_workspaces"),
            row.getString("on_behalf_of"),
            Scope.ALL)
        : new Reviewer(
            name,
            keyId,
            tenant,
            tenant == null,
            Set.copyOf(Jdbc.texts(row, "groups")),
            row.getBoolean("see_pii"));
  }
}
