package dev.countersign.store.records;

import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.policy.Policy;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** The recorded versions of the policy. */
public final class Policies {
  /** A policy and its number. */
  public record Version(long version, Policy policy) {}

  private Policies() {}

  public static Version current(Connection connection) throws SQLException {
    return find(connection)
        .orElseThrow(
            () -> Failure.usage("No policy has been recorded. Run `countersign policy apply`."));
  }

  private static Optional<Version> find(Connection connection) throws SQLException {
    return Jdbc.first(
        connection,
        "SELECT version, document FROM countersign_state.policy"
            + " WHERE version = (SELECT policy_version FROM countersign_state.control WHERE only_row)",
        row -> new Version(row.getLong(1), Json.read(row.getString(2), Policy.class)));
  }

  /**
   * Makes {@code policy} the current one, with its audit event, unless it already is. Once this
   * returns, nothing commits under an earlier one.
   */
  public static Version record(Connection connection, Policy policy, String actor)
      throws SQLException {
    return Jdbc.transaction(
        connection,
        transaction -> {
          Control.excludeCommits(transaction);
          Optional<Version> current = find(transaction);
          if (current.isPresent() && current.get().policy().equals(policy)) {
            return current.get();
          }
          Version next = new Version(current.map(Version::version).orElse(0L) + 1, policy);
          Jdbc.update(
              transaction,
              "INSERT INTO countersign_state.policy (version, document) VALUES (?, ?::json)",
              next.version(),
              Json.write(policy));
          Jdbc.update(
              transaction,
              "UPDATE countersign_state.control SET policy_version = ?",
              next.version());
          AdminEvents.record(transaction, "policy_apply", actor, next);
          return next;
        });
  }
}
