package dev.countersign.guard.catalog;

import dev.countersign.model.Coded;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.TableShape;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One overload of a function, an aggregate or a procedure.
 *
 * @param volatility PostgreSQL's {@code provolatile}; for an aggregate, the worst of its parts
 * @param unary whether it can take one argument, and so be written as a field: {@code t.f}
 * @param probing whether it takes or returns a type that looks names up, such as {@code regclass}
 * @param columns its result's columns, if they have names of their own
 * @param polymorphic whether its result's columns depend on the call
 * @param resultKind the kind of its result; null if it returns {@code void}
 * @param roles the agents' roles that may execute it; none for a procedure, which no agent can call
 * @param body null for a built-in function
 */
public record Routine(
    long oid,
    QualifiedName name,
    char volatility,
    Origin origin,
    boolean unary,
    boolean probing,
    List<String> columns,
    boolean polymorphic,
    boolean returnsSet,
    TableShape.@Nullable Kind resultKind,
    Set<String> roles,
    @Nullable Body body) {

  /**
   * How a function is implemented.
   *
   * @param arguments as its definition lists them, with their names and defaults
   * @param result what follows RETURNS in its definition; empty for a procedure
   * @param source its text, if it is in SQL or PL/pgSQL and stored as text
   * @param functions those that PostgreSQL resolved when it was made: an aggregate's parts, and the
   *     calls in its arguments' defaults or in a body in the SQL standard's form
   * @param relations likewise, the tables and views in such a body
   * @param writes whether such a body holds a write
   * @param takesText whether an argument can hold text, such as an address or a query
   */
  public record Body(
      Language language,
      String arguments,
      String result,
      String source,
      List<Long> functions,
      List<Long> relations,
      boolean writes,
      boolean securityDefiner,
      boolean parallelSafe,
      boolean takesText,
      boolean trigger) {
    /** What follows CREATE in its definition, which the PL/pgSQL parser needs to know. */
    public String header() {
      return result.isEmpty()
          ? "PROCEDURE f(" + arguments + ")"
          : "FUNCTION f(" + arguments + ") RETURNS " + result;
    }
  }

  /** What a function is written in. */
  public enum Language implements Coded {
    SQL,
    PLPGSQL,
    /** Compiled code. */
    NATIVE,
    /** Another language that is confined to the database, such as {@code plperl}. */
    TRUSTED,
    /** One that is not, such as {@code plpython3u}. */
    UNTRUSTED
  }

  /** Whether its source can be read for what it does. */
  public boolean isReadable() {
    return body != null && (body.language() == Language.SQL || body.language() == Language.PLPGSQL);
  }
}
