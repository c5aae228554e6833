package dev.countersign.store.records;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.Sql;
import dev.countersign.model.effect.TableShape;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Has PostgreSQL rewrite a key that a person typed, so that it matches the recorded one. */
public final class CanonicalKeys {
  private CanonicalKeys() {}

  /** The key as PostgreSQL writes it: 007 as 7, true as t, a time in UTC. */
  public static Row of(Connection transaction, Row key, TableShape table) throws SQLException {
    Jdbc.script(transaction, "SET LOCAL TimeZone = 'UTC'");
    Map<String, @Nullable String> values = key.toMap();
    for (String name : key.columns()) {
      TableShape.Column column = table.column(name).orElseThrow();
      Optional<String> type = builtInType(column, Objects.requireNonNull(key.get(name)));
      try {
        if (type.isPresent()) {
          values.put(
              name,
              Jdbc.first(
                      transaction,
                      "SELECT format('%s', ?::text::" + type.get() + ")",
                      row -> row.getString(1),
                      key.get(name))
                  .orElseThrow());
        }
      } catch (SQLException e) {
        if (!String.valueOf(e.getSQLState()).startsWith("22")) {
          throw e;
        }
        throw new Refusal(
            Reason.INVALID_REQUEST,
            "The value for " + Sql.identifier(name) + " is not a valid " + column.type() + ".",
            "Write it as you would inside quotes in SQL.");
      }
    }
    return Row.of(values);
  }

  /** A user's type is never cast to, since that would run its code under the reviewer's login. */
  private static Optional<String> builtInType(TableShape.Column column, String value) {
    String type = column.type();
    Optional<String> own = Optional.of(type).filter(any -> !type.contains("."));
    return switch (column.kind()) {
      case INTEGER -> Optional.of("bigint");
      case UUID -> Optional.of("uuid");
      case BOOLEAN -> Optional.of("boolean");
      // char(n) is padded, but a cast would also cut a longer value down to another row's key.
      case TEXT ->
          own.filter(
              any ->
                  type.matches("character\\(\\d+\\)")
                      && value.length() < Integer.parseInt(type.replaceAll("\\D", "")));
      case DECIMAL, TIME, JSON, OTHER -> own;
    };
  }
}
