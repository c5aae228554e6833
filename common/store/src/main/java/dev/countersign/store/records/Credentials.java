package dev.countersign.store.records;

import dev.countersign.model.Failure;
import dev.countersign.model.Hashes;
import dev.countersign.model.Secret;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Decision;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operator's side of tokens. Only a token's hash is stored, and a signing key is encrypted.
 * Each method that writes runs its own transaction, which includes its audit event.
 */
public final class Credentials {
  public static final String TOKEN_PREFIX = "cs_";

  private static final String AGENT = "agent";
  private static final int KEY_DIGITS = 16;
  private static final int LONGEST_NAME = 200;

  /** What is shown once. Only an agent has a signing key. */
  public record Issued(String keyId, Secret token, @Nullable Secret signingKey) {}

  /** A credential without its secrets. {@code kind} is agent or reviewer. */
  public record Entry(
      String keyId,
      String kind,
      String name,
      @Nullable String tenant,
      @Nullable String workspace,
      List<String> readWorkspaces,
      @Nullable String onBehalfOf,
      List<String> groups,
      boolean seePii,
      Instant createdAt,
      @Nullable Instant revokedAt) {}

  private record Rotation(String keyId, String name, Duration grace) {}

  private Credentials() {}

  /** Makes a token for {@code caller}, whose own key id is ignored. */
  public static Issued issue(
      Connection connection, SecretCipher cipher, Caller caller, String actor) throws SQLException {
    check(caller);
    String keyId = "k_" + Hashes.sha256(Secret.random().reveal()).substring(0, KEY_DIGITS);
    return Jdbc.transaction(
        connection,
        transaction -> {
          insert(transaction, keyId, caller);
          Entry entry = require(transaction, keyId);
          AdminEvents.record(transaction, "token_create", actor, entry);
          return addSecret(transaction, cipher, entry);
        });
  }

  /** Once this returns, none of the token's proposals commits. Repeating it changes nothing. */
  public static Entry revoke(Connection connection, String keyId, String actor)
      throws SQLException {
    return Jdbc.transaction(
        connection,
        transaction -> {
          Control.excludeCommits(transaction);
          int revoked =
              Jdbc.update(
                  transaction,
                  "UPDATE countersign_state.credential SET revoked_at = clock_timestamp()"
                      + " WHERE key_id = ? AND revoked_at IS NULL",
                  keyId);
          Entry entry = require(transaction, keyId);
          if (revoked > 0) {
            AdminEvents.record(transaction, "token_revoke", actor, entry);
          }
          return entry;
        });
  }

  /** Gives the key id new secrets. The earlier ones work for at most {@code grace} more. */
  public static Issued rotate(
      Connection connection, SecretCipher cipher, String keyId, Duration grace, String actor)
      throws SQLException {
    return Jdbc.transaction(
        connection,
        transaction -> {
          Jdbc.update(
              transaction,
              "SELECT FROM countersign_state.credential WHERE key_id = ? FOR UPDATE",
              keyId);
          Entry entry = require(transaction, keyId);
          if (entry.revokedAt() != null) {
            throw Failure.refused(
                "The token "
                    + keyId
                    + " is revoked. Make another with `countersign token create`.");
          }
          Jdbc.update(
              transaction,
              "UPDATE countersign_state.credential_secret"
                  + " SET valid_until = least(valid_until, clock_timestamp() + ? * interval '1 ms')"
                  + " WHERE key_id = ?",
              grace.toMillis(),
              keyId);
          AdminEvents.record(
              transaction, "token_rotate", actor, new Rotation(keyId, entry.name(), grace));
          return addSecret(transaction, cipher, entry);
        });
  }

  /** Every credential, revoked ones too, oldest first. */
  public static List<Entry> list(Connection connection) throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT * FROM countersign_state.credential ORDER BY created_at, key_id",
        Credentials::read);
  }

  /** Throws a {@link Failure} if one of the caller's names could be mistaken for another. */
  public static void check(Caller caller) {
    if (caller.name().toLowerCase(Locale.ROOT).startsWith(Decision.RULE_PREFIX)) {
      throw Failure.usage(
          "A name cannot start with 'rule:', which marks a rule's decisions. Choose another.");
    }
    Stream<@Nullable String> others =
        caller instanceof Agent agent
            ? Stream.concat(
                Stream.of(agent.workspace(), agent.onBehalfOf()), agent.readWorkspaces().stream())
            : ((Reviewer) caller).groups().stream();
    Stream.concat(Stream.of(caller.name(), caller.tenant()), others)
        .forEach(Credentials::checkName);
  }

  /** A name that differs from another only invisibly would let one person count as two. */
  private static void checkName(@Nullable String name) {
    if (name != null
        && (name.isEmpty()
            || name.length() > LONGEST_NAME
            || !name.equals(name.strip())
            || name.codePoints()
                .anyMatch(
                    c ->
                        Character.isISOControl(c)
                            || Character.getType(c) == Character.FORMAT
                            || Character.getType(c) == Character.SURROGATE))) {
      throw Failure.usage(
          "'"
              + name
              + "' cannot be a name. Use 1 to "
              + LONGEST_NAME
              + " visible characters, with no space at either end.");
    }
  }

  private static void insert(Connection connection, String keyId, Caller caller)
      throws SQLException {
    if (caller instanceof Agent agent) {
      Jdbc.update(
          connection,
          "INSERT INTO countersign_state.credential"
              + " (key_id, kind, name, tenant, workspace, read_workspaces, on_behalf_of)"
              + " VALUES (?, 'agent', ?, ?, ?, ?, ?)",
          keyId,
          agent.name(),
          agent.tenant(),
          agent.workspace(),
          agent.readWorkspaces(),
          agent.onBehalfOf());
    } else {
      Reviewer reviewer = (Reviewer) caller;
      Set<String> groups = new TreeSet<>(reviewer.groups());
      Jdbc.update(
          connection,
          "INSERT INTO countersign_state.credential (key_id, kind, name, tenant, groups, see_pii)"
              + " VALUES (?, 'reviewer', ?, ?, ?, ?)",
          keyId,
          reviewer.name(),
          reviewer.tenant(),
          groups,
          reviewer.seePii());
    }
  }

  private static Issued addSecret(Connection connection, SecretCipher cipher, Entry entry)
      throws SQLException {
    Secret token = new Secret(TOKEN_PREFIX + Secret.random().reveal());
    Secret signingKey = entry.kind().equals(AGENT) ? Secret.random() : null;
    Jdbc.update(
        connection,
        "INSERT INTO countersign_state.credential_secret (token_hash, key_id, signing_key)"
            + " VALUES (?, ?, ?)",
        Hashes.sha256(token.reveal()),
        entry.keyId(),
        signingKey == null ? null : cipher.encrypt(entry.keyId(), signingKey));
    return new Issued(entry.keyId(), token, signingKey);
  }

  private static Entry require(Connection connection, String keyId) throws SQLException {
    Optional<Entry> found =
        Jdbc.first(
            connection,
            "SELECT * FROM countersign_state.credential WHERE key_id = ?",
            Credentials::read,
            keyId);
    // The text is not repeated: it may be a token given in place of its key id.
    return found.orElseThrow(
        () -> Failure.refused("No token has that key id. `countersign token list` shows them."));
  }

  private static Entry read(ResultSet row) throws SQLException {
    return new Entry(
        row.getString("key_id"),
        row.getString("kind"),
        row.getString("name"),
        row.getString("tenant"),
        row.getString("workspace"),
        Jdbc.texts(row, "read_workspaces"),
        row.getString("on_behalf_of"),
        Jdbc.texts(row, "groups"),
        row.getBoolean("see_pii"),
        Objects.requireNonNull(Jdbc.instant(row, "created_at")),
        Jdbc.instant(row, "revoked_at"));
  }
}
