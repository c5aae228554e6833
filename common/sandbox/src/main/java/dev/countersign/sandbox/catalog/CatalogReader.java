package dev.countersign.sandbox.catalog;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.MaskedColumns;
import dev.countersign.guard.syntax.Parser;
import dev.countersign.model.Annotation;
import dev.countersign.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The queries on PostgreSQL's system catalogs. None of them locks a user's table. */
final class CatalogReader {
  private static final String VERSION = resource("version.sql");
  private static final String SNAPSHOT = resource("snapshot.sql").replace(":version", VERSION);

  /**
   * A stray byte in one comment of a SQL_ASCII database must not make the whole catalog unreadable.
   */
  private static final String AS_BYTES =
      "SELECT convert_to((%s%n)::text, CASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END)";

  private static final String VIEW_QUERIES =
      "SELECT coalesce(json_object_agg(ev_class, ev_action::text), '{}') FROM pg_rewrite"
          + " WHERE ev_type = '1' AND ev_class = ANY (?::text[]::oid[])";

  private static final String FINGERPRINTS =
      "SELECT json_object_agg(name, sum) FROM (" + resource("fingerprints.sql") + ") AS each_name";
  private static final String OF_ALL_NAMES = FINGERPRINTS.replace(":names", "oid >= 16384");
  private static final String OF_SOME_NAMES =
      FINGERPRINTS.replace(":names", "relname = ANY (?::text[]::name[]) AND oid >= 16384");

  private CatalogReader() {}

  /**
   * By relation name, for these names or else for all. The empty name stands for everything else.
   */
  static Map<String, Long> fingerprints(Connection connection, @Nullable Collection<String> names)
      throws SQLException {
    return Json.read(
        query(connection, names == null ? OF_ALL_NAMES : OF_SOME_NAMES, names),
        new TypeReference<>() {});
  }

  static String version(Connection connection) throws SQLException {
    return query(connection, VERSION, null);
  }

  static Catalog read(Connection connection, Collection<String> roles, Parser parser)
      throws SQLException {
    return new Catalog(
        Json.read(json(connection, roles), Catalog.Contents.class),
        SessionDefaultsReader.read(connection),
        isSingleByte(connection) ? parser.forSingleByteEncoding() : parser);
  }

  /** The columns that the annotations mask, with those of the views over them. */
  static MaskedColumns masks(Connection connection, List<Annotation> annotations, Catalog catalog)
      throws SQLException {
    MaskedColumns ofTables = MaskedColumns.of(annotations, catalog);
    List<String> views = ofTables.viewsToTrace().stream().map(String::valueOf).toList();
    return views.isEmpty()
        ? ofTables
        : ofTables.withViewQueries(
            Json.read(query(connection, VIEW_QUERIES, views), new TypeReference<>() {}));
  }

  /** SQL_ASCII does not count: it keeps the client's bytes, which are UTF-8. */
  private static boolean isSingleByte(Connection connection) throws SQLException {
    return query(
            connection,
            "SELECT (getdatabaseencoding() <> 'SQL_ASCII' AND pg_encoding_max_length(pg_char_to_encoding(getdatabaseencoding())) = 1)::text",
            null)
        .equals("true");
  }

  static String json(Connection connection, Collection<String> roles) throws SQLException {
    return query(connection, SNAPSHOT, roles);
  }

  /** Leaves the connection's settings, and any transaction that it is in, as they were. */
  private static String query(
      Connection connection, String sql, @Nullable Collection<String> argument)
      throws SQLException {
    boolean autoCommit = connection.getAutoCommit();
    connection.setAutoCommit(false);
    Savepoint before = connection.setSavepoint();
    try (Statement settings = connection.createStatement();
        PreparedStatement query = connection.prepareStatement(AS_BYTES.formatted(sql))) {
      settings.execute(
          "SET LOCAL search_path = pg_catalog; SET LOCAL enable_seqscan = on; SET LOCAL jit = off;"
              + " SET LOCAL max_parallel_workers_per_gather = 0");
      if (argument != null) {
        query.setArray(1, connection.createArrayOf("text", argument.toArray()));
      }
      try (ResultSet row = query.executeQuery()) {
        row.next();
        return new String(row.getBytes(1), StandardCharsets.UTF_8);
      }
    } finally {
      if (!connection.isClosed()) {
        connection.rollback(before);
        connection.setAutoCommit(autoCommit);
      }
    }
  }

  private static String resource(String name) {
    try (InputStream in = Objects.requireNonNull(CatalogReader.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
