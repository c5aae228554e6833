package dev.countersign.store.records;

import dev.countersign.model.Hashes;
import dev.countersign.model.Json;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Secret;
import dev.countersign.model.proposal.SecretValues;
import dev.countersign.model.proposal.Submission;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Keeps the secret parameters of open proposals. They lie encrypted in the proposal's row of {@code
 * progress}, which the transaction that ends the proposal deletes.
 */
public final class SecretParameters {
  /** The name of the key in the home folder. */
  public static final String KEY = "params.secret";

  /** Enough to notice a different secret, and too few to confirm a guess at one. */
  private static final int CHECK_DIGITS = 4;

  private final Database database;
  private final Supplier<Optional<Secret>> key;

  /** The key is read only when a proposal has secrets, so a service without it can do the rest. */
  public SecretParameters(Database database, Supplier<Optional<Secret>> key) {
    this.database = database;
    this.key = key;
  }

  public String encrypt(UUID proposal, SecretValues values) {
    return new SecretCipher(requireKey()).encrypt(proposal.toString(), values.joined());
  }

  /** See {@link Statement#secretCheck}. It differs for each idempotency key. */
  public String check(String idempotencyKey, SecretValues values) {
    return Hashes.sha256(
            Json.write(List.of(requireKey().reveal(), idempotencyKey, values.joined().reveal())))
        .substring(0, CHECK_DIGITS);
  }

  /** Throws a {@link Refusal} if the proposal has secrets and they cannot be had. */
  public SecretValues read(Submission submission) throws SQLException {
    if (submission.statements().stream().allMatch(each -> each.secretParams().isEmpty())) {
      return SecretValues.NONE;
    }
    SecretCipher cipher = new SecretCipher(requireKey());
    return database
        .call(
            connection ->
                Jdbc.first(
                    connection,
                    "SELECT secrets FROM countersign_state.progress WHERE proposal_id = ? AND secrets IS NOT NULL",
                    row -> row.getString(1),
                    submission.id()))
        .flatMap(stored -> cipher.decrypt(submission.id().toString(), stored))
        .map(SecretValues::split)
        .orElseThrow(
            () -> unusable("The secret parameters were encrypted under another " + KEY + "."));
  }

  private Secret requireKey() {
    return key.get()
        .orElseThrow(() -> unusable("One of Countersign's services lacks the secret " + KEY + "."));
  }

  private static Refusal unusable(String message) {
    return new Refusal(
        Reason.POLICY_STALE,
        message,
        "Ask the operator to give every service the same one, and then propose it again.");
  }
}
