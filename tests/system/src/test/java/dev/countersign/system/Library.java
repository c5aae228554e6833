package dev.countersign.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The lending library of library.sql, and an account of its rows that owes nothing to Countersign.
 */
final class Library {
  static final String SETTINGS =
      """
      agents:
        clerk:
          role: $role
          profile: controlled_dml
          denied_relations: [public.complaint]
          allowed_functions: [public.remind, public.configure, public.dawdle, public.run, public.rehearsing]
          limits: {statement_timeout: 3s, lock_timeout: 100ms}
          rules:
            - {name: tally, when: {tables: [public.tally], max_rows: 1, every_row: "new.n < 100"}, then: approve}
        other: {role: $role, profile: controlled_dml, limits: {max_open_proposals: 2}}
        narrow:
          role: $role
          named_statements: {fine: "UPDATE reader SET fines = fines + $2 WHERE id = $1"}
      """;

  private static final List<String> TABLES =
      List.of(
          "reader",
          "loan",
          "reminder",
          "hold",
          "loan_count",
          "shelf",
          "shelf_log",
          "gate",
          "sticker",
          "curio",
          "wage",
          "complaint");

  /** A row of a table, in PostgreSQL's text forms. */
  record Line(String table, Map<String, String> cells) {}

  private Library() {}

  static String sql() {
    try (InputStream in = Library.class.getResourceAsStream("library.sql")) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** How many times each row occurs. */
  static Map<Line, Integer> snapshot(Rig rig) {
    List<String> queries =
        rig.database()
            .rows(
                "SELECT format('SELECT json_build_array(%L, json_build_object(%s)) FROM %s t', 'public.' || attrelid::regclass,"
                    + " string_agg(format('%L, CASE WHEN t.%I IS NOT NULL THEN format(''%%s'', t.%2$I) END', attname, attname), ', '), attrelid::regclass)"
                    + " FROM pg_attribute WHERE attrelid = ANY (?::regclass[]) AND attnum > 0 AND NOT attisdropped GROUP BY attrelid",
                "{" + String.join(",", TABLES) + "}");
    Map<Line, Integer> rows = new HashMap<>();
    for (String json : rig.database().rows(String.join(" UNION ALL ", queries))) {
      JsonNode pair = Json.read(json, JsonNode.class);
      rows.merge(line(pair.get(0).asText(), pair.get(1), Set.of()), 1, Integer::sum);
    }
    return rows;
  }

  /**
   * Approves a proposal, and asserts that the preview, the record and the tables' own difference
   * agree. Returns the cells that were set at commit, such as {@code public.reader.touched}.
   */
  static Set<String> assertCommitsAsPreviewed(
      Rig rig, Client reviewer, Map<Line, Integer> before, JsonNode proposal) {
    assertThat(Client.standing(proposal)).as(proposal.toString()).isEqualTo("awaiting_review");
    assertThat(snapshot(rig)).as("the tables after the dry runs").isEqualTo(before);
    List<JsonNode> preview = reviewer.changes(proposal);
    JsonNode done = reviewer.approve(proposal);
    assertThat(Client.standing(done) + " " + done.get("revision"))
        .as(done.toString())
        .isEqualTo("committed 1");

    List<JsonNode> recorded = reviewer.changes(done);
    Map<Line, Integer> expected = new HashMap<>(before);
    images(recorded, "old", Set.of()).forEach(line -> expected.merge(line, -1, Integer::sum));
    images(recorded, "new", Set.of()).forEach(line -> expected.merge(line, 1, Integer::sum));
    expected.values().removeIf(count -> count == 0);
    assertThat(snapshot(rig)).as("the tables after the commit").isEqualTo(expected);

    Set<String> free = new TreeSet<>();
    preview.forEach(
        change ->
            change
                .get("set_at_commit")
                .forEach(column -> free.add(change.get("table").asText() + "." + column.asText())));
    assertThat(images(preview, "old", Set.of()))
        .containsExactlyInAnyOrderElementsOf(images(recorded, "old", Set.of()));
    assertThat(images(preview, "new", free))
        .containsExactlyInAnyOrderElementsOf(images(recorded, "new", free));
    assertThat(done.at("/effect/rows").asInt()).isEqualTo(recorded.size());
    return free;
  }

  private static List<Line> images(List<JsonNode> changes, String side, Set<String> without) {
    List<Line> lines = new ArrayList<>();
    for (JsonNode change : changes) {
      if (!change.get(side).isNull()) {
        lines.add(line(change.get("table").asText(), change.get(side), without));
      }
    }
    return lines;
  }

  private static Line line(String table, JsonNode row, Set<String> without) {
    Map<String, String> cells = new TreeMap<>();
    row.properties().stream()
        .filter(cell -> !without.contains(table + "." + cell.getKey()))
        .forEach(cell -> cells.put(cell.getKey(), cell.getValue().textValue()));
    return new Line(table, cells);
  }
}
