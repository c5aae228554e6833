package dev.countersign.admin.install;

import dev.countersign.admin.Finding;
import dev.countersign.model.Secret;
import dev.countersign.model.Sql;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.SecretCipher;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Holds the agents' signing keys in the database against a home folder's secret. */
public final class StoredSigningKeys {
  private record Row(String tokenHash, String keyId, String agent, String stored, boolean live) {
    boolean isClear() {
      return !stored.startsWith(SecretCipher.PREFIX);
    }
  }

  private final SecretCipher cipher;
  private final List<Row> rows;

  public StoredSigningKeys(Connection connection, SecretCipher cipher) throws SQLException {
    this.cipher = cipher;
    rows =
        Jdbc.query(
            connection,
            """
            SELECT token_hash, key_id, name, signing_key, revoked_at IS NULL AND valid_until IS NULL
            FROM countersign_state.credential_secret JOIN countersign_state.credential USING (key_id)
            WHERE signing_key IS NOT NULL ORDER BY name, key_id
            """,
            row ->
                new Row(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getBoolean(5)));
  }

  /** Statements that encrypt the keys which the first release stored in the clear. */
  List<String> encryptions() {
    return rows.stream()
        .filter(Row::isClear)
        .map(
            row ->
                "UPDATE countersign_state.credential_secret SET signing_key = %s WHERE token_hash = %s;"
                    .formatted(
                        Sql.literal(cipher.encrypt(row.keyId(), new Secret(row.stored()))),
                        Sql.literal(row.tokenHash())))
        .toList();
  }

  /** A finding for each key in use that the secret does not decrypt. */
  public List<Finding> lost() {
    return rows.stream()
        .filter(row -> row.live() && !row.isClear())
        .filter(row -> cipher.decrypt(row.keyId(), row.stored()).isEmpty())
        .map(
            row ->
                Finding.warning(
                        "signing_key",
                        "The signing key of %s (agent %s) is lost, since this home folder lacks the %s that encrypted it. Its token still works over HTTP."
                            .formatted(row.keyId(), row.agent(), Home.SIGNING_SECRET))
                    .mend(
                        "To propose over Kafka, put that secret back, or run",
                        "countersign token rotate " + row.keyId()))
        .toList();
  }
}
