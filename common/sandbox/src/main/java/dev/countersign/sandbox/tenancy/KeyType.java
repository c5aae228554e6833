package dev.countersign.sandbox.tenancy;

import dev.countersign.model.Sql;
import dev.countersign.model.effect.TableShape;
import java.math.BigInteger;
import java.util.regex.Pattern;

/**
 * How a tenant's or workspace's key, which arrives as text, is compared with a column: in SQL for
 * the walls, and in Java for the effect. The two must agree.
 */
public enum KeyType {
  /** Also every type not named here, which is compared by its text form. */
  TEXT,
  /** Text whose collation ignores case or accents. It is compared both ways, to keep its index. */
  COLLATED_TEXT,
  INTEGER,
  UUID;

  private static final Pattern DIGITS = Pattern.compile("[+-]?[0-9]{1,30}");
  private static final Pattern UUID_PUNCTUATION = Pattern.compile("[-{}]");
  private static final Pattern HEX = Pattern.compile("[0-9a-fA-F]{32}");

  public static KeyType of(TableShape.Column column) {
    return switch (column.kind()) {
      case INTEGER -> INTEGER;
      case UUID -> UUID;
      case DECIMAL, BOOLEAN, TIME, JSON, TEXT, OTHER -> TEXT;
    };
  }

  /** Whether a key names this value of the column, which is in PostgreSQL's text form. */
  public static boolean names(String key, TableShape.Column column, String value) {
    return switch (of(column)) {
      case TEXT, COLLATED_TEXT ->
          key.equals(isPadded(column) ? value.replaceFirst("(?<! ) +$", "") : value);
      case INTEGER -> DIGITS.matcher(key).matches() && new BigInteger(key).toString().equals(value);
      case UUID -> {
        String digits = UUID_PUNCTUATION.matcher(key).replaceAll("");
        yield HEX.matcher(digits).matches() && digits.equalsIgnoreCase(value.replace("-", ""));
      }
    };
  }

  private static boolean isPadded(TableShape.Column column) {
    return column.type().startsWith("character(");
  }

  /** The subquery is what makes PostgreSQL work out the key once a statement. */
  public String equalTo(String column, String key) {
    String name = Sql.identifier(column);
    return switch (this) {
      case TEXT -> name + "::text = (SELECT " + key + ")";
      case COLLATED_TEXT ->
          TEXT.equalTo(column, key)
              + " AND "
              + name
              + "::text COLLATE \"C\" = (SELECT "
              + key
              + ")";
      case INTEGER -> name + " = (SELECT countersign.integer_key(" + key + "))";
      case UUID -> name + " = (SELECT countersign.uuid_key(" + key + "))";
    };
  }

  public String among(String column, String keys) {
    String name = Sql.identifier(column);
    return switch (this) {
      case TEXT -> name + "::text = ANY ((SELECT " + keys + ")::text[])";
      case COLLATED_TEXT -> name + "::text COLLATE \"C\" = ANY ((SELECT " + keys + ")::text[])";
      case INTEGER -> name + " = ANY ((SELECT countersign.integer_keys(" + keys + "))::bigint[])";
      case UUID -> name + " = ANY ((SELECT countersign.uuid_keys(" + keys + "))::uuid[])";
    };
  }
}
