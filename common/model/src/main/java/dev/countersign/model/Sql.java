package dev.countersign.model;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Quoting, for the few places where a name or a value cannot be a bound parameter. */
public final class Sql {

  /** Every keyword that PostgreSQL 15 to 18 does not class as unreserved. */
  private static final Set<String> KEYWORDS =
      Set.copyOf(
          Arrays.asList(
              """
          all analyse analyze and any array as asc asymmetric authorization between bigint
          binary bit boolean both case cast char character check coalesce collate collation
          column concurrently constraint create cross current_catalog current_date current_role
          current_schema current_time current_timestamp current_user dec decimal default
          deferrable desc distinct do else end except exists extract false fetch float for
          foreign freeze from full grant greatest group grouping having ilike in initially
          inner inout int integer intersect interval into is isnull join json json_array
          json_arrayagg json_exists json_object json_objectagg json_query json_scalar
          json_serialize json_table json_value lateral leading least left like limit localtime
          localtimestamp merge_action national natural nchar none normalize not notnull null
          nullif numeric offset on only or order out outer overlaps overlay placing position
          precision primary real references returning right row select session_user setof
          similar smallint some substring symmetric system_user table tablesample then time
          timestamp to trailing treat trim true union unique user using values varchar variadic
          verbose when where window with xmlattributes xmlconcat xmlelement xmlexists xmlforest
          xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable
          """
                  .strip()
                  .split("\\s+")));

  private Sql() {}

  /** A name as {@code quote_ident} writes it. */
  public static String identifier(String name) {
    return isPlain(name) && !KEYWORDS.contains(name)
        ? name
        : '"' + name.replace("\"", "\"\"") + '"';
  }

  private static boolean isPlain(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (!((c >= 'a' && c <= 'z') || c == '_' || (i > 0 && c >= '0' && c <= '9'))) {
        return false;
      }
    }
    return !name.isEmpty();
  }

  /** An untyped literal that reads the same whatever {@code standard_conforming_strings} is. */
  public static String literal(@Nullable String text) {
    if (text == null) {
      return "NULL";
    }
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("PostgreSQL text cannot hold a NUL character");
    }
    String quoted = "'" + text.replace("'", "''") + "'";
    return text.indexOf('\\') < 0 ? quoted : "E" + quoted.replace("\\", "\\\\");
  }

  /** The text form of an array of these values, to be written as a {@link #literal}. */
  public static String array(List<? extends @Nullable String> values) {
    StringJoiner elements = new StringJoiner(",", "{", "}");
    for (String value : values) {
      elements.add(
          value == null ? "NULL" : '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
    }
    return elements.toString();
  }
}
