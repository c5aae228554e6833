package dev.countersign.system.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The services on workshop.sql, in a time zone and a date style that the records do not use. */
final class Workshop implements AutoCloseable {
  private static final String SETTINGS =
      """
        time_zone: Asia/Kolkata
      tenancy:
        tables: {public.ticket: {tenant_column: org}}
      agents:
        bot:
          role: $role
          profile: controlled_dml
          allow_ddl: true
          allowed_functions: [public.add_draft]
          limits: {statement_timeout: 30s}
        bulk:
          role: $role
          profile: controlled_dml
          limits: {max_rows: 100000, max_plan_total_cost: 1000000, statement_timeout: 50s}
          rules: [{name: all, when: {min_rows: 1}, then: approve}]
        careful:
          role: $role
          profile: controlled_dml
          rules: [{name: safe, when: {reversible: exact}, then: approve}]
        ruled:
          role: $role
          profile: controlled_dml
          limits: {max_rows: 2}
          rules:
            - {name: keep-coupons, when: {touches: [public.coupon], operations: [delete]}, then: deny}
            - {name: rest, when: {min_rows: 1}, then: approve}
      """;

  /** Every row but the log's, less the two cells that a trigger moves at each update. */
  private static final String ROWS =
      Stream.concat(
              Stream.of(
                  "(SELECT id, name, phone, visits, tableoid FROM owner)",
                  "(SELECT *, tableoid FROM tool)"),
              Stream.of(
                  "job",
                  "part",
                  "locker",
                  "bin",
                  "crew",
                  "fitter",
                  "queue",
                  "scrap",
                  "reading",
                  "drill",
                  "\"Odd \"\"One\"\"\"",
                  "memo",
                  "kit",
                  "kit_sheet",
                  "kit_tag",
                  "van",
                  "tracker",
                  "coupon",
                  "draft",
                  "quote",
                  "quote_line",
                  "supplier",
                  "permit",
                  "licence",
                  "lease",
                  "client",
                  "profile",
                  "shelf",
                  "ticket"))
          .map(source -> "SELECT x.tableoid::regclass || ' ' || x::text FROM " + source + " x")
          .collect(Collectors.joining(" UNION ALL ", "", " ORDER BY 1"));

  final Rig rig;
  final Client bot;
  final Client dba;

  Workshop() {
    try (InputStream in = Workshop.class.getResourceAsStream("workshop.sql")) {
      rig = Rig.install(new String(in.readAllBytes(), UTF_8), SETTINGS);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rig.cli("tenancy", "apply", "--database", rig.database().adminUrl()).ok();
    rig.serve(Set.of(Login.PROPOSER, Login.VERIFIER, Login.REVIEWER, Login.EXECUTOR));
    bot = rig.agent("bot");
    dba = rig.reviewer("dba");
  }

  List<String> rows() {
    return rig.database().rows(ROWS);
  }

  /** Asserts that the rows are these, naming only those that differ. */
  void assertRows(List<String> expected) {
    assertThat(rows()).containsExactlyInAnyOrderElementsOf(expected);
  }

  /** The database's own clock, as a time for a range. */
  String now() {
    return rig.query("SELECT to_json(clock_timestamp()) #>> '{}'");
  }

  JsonNode commit(Object... statements) {
    return Rig.commit(bot, dba, statements);
  }

  static JsonNode undo(Client caller, JsonNode proposal) {
    return caller.post(Client.path(proposal) + "/undo?wait=60", "").ok();
  }

  JsonNode undoWith(String option, String value, JsonNode proposal) {
    return dba.post(Client.path(proposal) + "/undo?wait=60", Map.of(option, value)).ok();
  }

  /** Commits, runs {@code since} as someone else, and lists what stands in the undo's way. */
  List<String> conflictsOf(String since, Object... statements) {
    JsonNode done = commit(statements);
    if (!since.isEmpty()) {
      rig.execute(since);
    }
    return conflicts(undo(bot, done));
  }

  List<String> conflicts(JsonNode undo) {
    assertThat(Client.standing(undo)).as(undo.toString()).isEqualTo("rejected undo_conflict");
    List<String> lines = new ArrayList<>();
    for (JsonNode each : dba.reread(undo, "").at("/problem/conflicts")) {
      lines.add(
          String.join(
              " ",
              each.get("kind").asText(),
              each.get("table").asText(),
              each.path("key").toString(),
              each.get("columns").toString()));
    }
    return lines;
  }

  JsonNode undoSince(String agent, String since) {
    return dba.post("/v1/undo?wait=60", Map.of("agent", agent, "since", since)).ok().get("items");
  }

  /** Approves an undo, which must then commit as it was previewed. */
  JsonNode finish(JsonNode undo) {
    JsonNode done = dba.approve(undo);
    assertThat(Client.standing(done)).as(done.toString()).isEqualTo("committed");
    return done;
  }

  @Override
  public void close() {
    rig.close();
  }
}
