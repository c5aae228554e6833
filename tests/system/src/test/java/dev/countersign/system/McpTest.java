package dev.countersign.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.Main;
import dev.countersign.model.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MCP, with the official TypeScript clients and with messages that no client should send. */
class McpTest {
  private static Rig rig;
  private static Client bot;

  @BeforeAll
  static void start() {
    rig =
        Rig.start(
            """
            CREATE TABLE ticket (id int PRIMARY KEY, subject text, status text DEFAULT 'open');
            INSERT INTO ticket VALUES (1, '2025-11-25 http'), (2, '2026-07-28 http'), (3, '2026-07-28 stdio');
            GRANT ALL ON ticket TO $role;
            CREATE TABLE payroll (amount int);
            CREATE SCHEMA api;
            GRANT USAGE ON SCHEMA api TO $role;
            CREATE FUNCTION api.reopen(id int) RETURNS void LANGUAGE sql AS 'UPDATE ticket SET status = DEFAULT WHERE id = $1';
            CREATE FUNCTION top_earner() RETURNS payroll LANGUAGE sql STABLE AS 'SELECT * FROM payroll';
            CREATE FUNCTION twice(n int DEFAULT 1) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 2 * n';
            CREATE FUNCTION unlisted() RETURNS void LANGUAGE sql AS 'DELETE FROM ticket';
            CREATE FUNCTION revoked() RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 1';
            REVOKE EXECUTE ON FUNCTION revoked FROM PUBLIC;
            """,
            """
            agents:
              bot:
                role: $role
                profile: controlled_dml
                allowed_functions: [api.reopen, public.top_earner]
                rules: [{name: closing, when: {operations: [update], columns: [status]}, then: approve}]
              reader: {role: $role, profile: statement_check}
            """);
    bot = rig.agent("bot");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @ParameterizedTest
  @CsvSource({"2025-11-25, http", "2026-07-28, http", "2026-07-28, stdio"})
  void anOfficialClientRepairsAQueryAndCommitsAChange(String revision, String transport)
      throws Exception {
    NodeScript.start(
            "mcp-client.mjs",
            Map.of("COUNTERSIGN_URL", rig.url(), "COUNTERSIGN_TOKEN", bot.token()),
            revision,
            transport,
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "mcp")
        .awaitSuccess();
    assertThat(rig.query("SELECT status FROM ticket WHERE subject = ?", revision + " " + transport))
        .isEqualTo("closed");
  }

  @Test
  void onlyWhatWorksIsAdvertised() {
    String list = "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/list\"}";
    assertThat(rig.agent("reader").post("/mcp", list).ok().at("/result/tools"))
        .map(tool -> tool.get("name").asText())
        .containsExactly("catalog", "describe", "check_statement", "explain_statement", "select");
    assertThat(bot.post("/mcp", list).ok().findParents("type"))
        .filteredOn(schema -> schema.get("type").asText().equals("array"))
        .isNotEmpty()
        .allMatch(array -> array.path("items").has("type"));
    assertThat(bot.get("/.well-known/oauth-protected-resource/mcp").status()).isEqualTo(404);

    String batch =
        "[" + list + ", {\"jsonrpc\": \"2.0\", \"method\": \"notifications/initialized\"}]";
    assertThat(with("MCP-Protocol-Version", "2025-03-26").post("/mcp", batch).ok())
        .singleElement()
        .matches(reply -> reply.has("result"));
    assertThat(with("MCP-Protocol-Version", "2025-06-18").post("/mcp", batch).status())
        .isEqualTo(400);
  }

  @ParameterizedTest
  @CsvSource({
    "2026-07-28, 2026-07-28, tools/list, tools/list, 200, 0",
    "2026-07-28, 2026-07-28, tools/call, tools/list, 400, -32020",
    "2025-11-25, 2026-07-28, tools/list, tools/list, 400, -32020",
    "2026-07-28, 2026-07-28, tools/call, tools/call, 400, -32020",
    "2099-01-01, 2099-01-01, tools/list, tools/list, 400, -32022",
    "2026-07-28, 2026-07-28, ping, ping, 404, -32601"
  })
  void theCurrentRevisionsHeadersMustAgreeWithTheBody(
      String versionHeader,
      String version,
      String methodHeader,
      String method,
      int status,
      int code) {
    Map<String, Object> meta =
        Map.of(
            "io.modelcontextprotocol/protocolVersion",
            version,
            "io.modelcontextprotocol/clientCapabilities",
            Map.of());
    Client.Answer answer =
        with("MCP-Protocol-Version", versionHeader, "Mcp-Method", methodHeader)
            .post(
                "/mcp",
                Map.of(
                    "jsonrpc",
                    "2.0",
                    "id",
                    1,
                    "method",
                    method,
                    "params",
                    Map.of("name", "catalog", "_meta", meta)));
    assertThat(answer.status()).as(answer.text()).isEqualTo(status);
    assertThat(answer.json().at("/error/code").asInt()).isEqualTo(code);
  }

  @Test
  void theCatalogListsJustTheFunctionsThatMayBeCalled() {
    JsonNode functions = call("catalog", "{}").get("functions");

    assertThat(functions)
        .map(
            each ->
                "%s(%s) %s"
                    .formatted(
                        each.get("name").asText(),
                        each.get("arguments").asText(),
                        each.get("returns").asText()))
        .containsExactly(
            "api.reopen(id integer) void",
            "public.top_earner() (withheld)",
            "public.twice(n integer DEFAULT 1) integer");
    assertThat(bot.get("/v1/catalog").ok().get("functions")).isEqualTo(functions);
    assertThat(
            bot.post("/v1/check", Map.of("sql", "SELECT api.reopen(1), public.twice()"))
                .ok()
                .get("ok")
                .asBoolean())
        .isTrue();
    assertThat(
            rig.agent("reader").get("/v1/catalog").ok().get("functions").findValuesAsText("name"))
        .containsExactly("public.twice");
  }

  @Test
  void answersAndErrorsAreCutToSize() {
    JsonNode rows =
        call(
            "select", "{\"sql\": \"SELECT g, repeat('x', 1300) FROM generate_series(1, 1000) g\"}");
    assertThat(rows.toString().length()).isBetween(38_000, 40_000);
    assertThat(rows.get("hint").asText()).contains("skip " + rows.get("rows").size() + " more");
    JsonNode value = call("select", "{\"sql\": \"SELECT repeat('x', 500000) AS x\"}");
    assertThat(value.toString().length()).isBetween(20_000, 40_000);
    assertThat(value.at("/rows/0/x").asText()).endsWith("more characters]");

    JsonNode rejected =
        call(
            "propose",
            "{\"idempotency_key\": \"long\", \"sql\": \"UPDATE ticket SET id = '"
                + "x".repeat(100_000)
                + "' WHERE id = 1\"}");
    assertThat(rejected.toString().length()).isLessThanOrEqualTo(10_000);
    assertThat(rejected.get("truncated").asBoolean()).isTrue();
    assertThat(Client.standing(rejected)).isEqualTo("rejected invalid_text_representation");
    assertThat(
            bot.post("/mcp", Map.of("jsonrpc", "2.0", "id", 1, "method", "x".repeat(50_000)))
                .text())
        .hasSizeLessThan(10_000);
  }

  @Test
  void aHostsOwnFieldIsReportedAndAnExpectationOfZeroHolds() {
    JsonNode answer =
        call(
            "propose",
            """
            {"sql": "DELETE FROM ticket WHERE id = $1", "params": [1.0], "expect_rows": 0.0, "statements": [],
             "name": "", "intent": "", "idempotency_key": "zero", "toolCallId": "7"}""");
    assertThat(Client.standing(answer)).isEqualTo("rejected unexpected_row_count");
    assertThat(answer.get("ignored_arguments")).map(JsonNode::asText).containsExactly("toolCallId");
  }

  @Test
  void onlyAnAgentMayCallAndOnlyAsItself() {
    String ping = "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"ping\"}";
    assertThat(bot.post("/mcp", ping).ok().has("result")).isTrue();
    assertThat(new Client(rig.url(), Map.of(), null).post("/mcp", ping).refusal())
        .isEqualTo("401 unauthenticated");
    assertThat(rig.reviewer("ana").post("/mcp", ping).refusal()).isEqualTo("403 forbidden");
    assertThat(with("Origin", "https://elsewhere.example").post("/mcp", ping).refusal())
        .isEqualTo("403 forbidden");
    assertThat(
            call("select", "{\"sql\": \"SELECT 1\", \"role\": \"postgres\"}")
                .get("reason")
                .asText())
        .isEqualTo("invalid_request");
    assertThat(bot.get("/mcp").status()).isEqualTo(405);
  }

  @Test
  void standardInputCarriesABatchAndRefusesWhatIsNotUtf8() throws IOException {
    String select =
        """
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "select", "arguments": {"sql": "SELECT 'größe' AS x"}}}""";
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    lines.write((select + "\r\n").getBytes(ISO_8859_1));
    lines.write(("[" + select + "]\n").getBytes(UTF_8));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PrintStream printed = new PrintStream(out, true, UTF_8);

    Main.run(
        List.of("mcp"),
        Map.of("COUNTERSIGN_URL", rig.url(), "COUNTERSIGN_TOKEN", bot.token()),
        new ByteArrayInputStream(lines.toByteArray()),
        printed,
        printed);

    List<JsonNode> replies =
        out.toString(UTF_8).lines().map(line -> Json.read(line, JsonNode.class)).toList();
    assertThat(replies).hasSize(2);
    assertThat(replies.get(0).at("/error/code").asInt()).isEqualTo(-32700);
    assertThat(replies.get(1).at("/0/result/structuredContent/rows/0/x").asText())
        .isEqualTo("größe");
  }

  @Test
  void numbersKeepEveryDigit() {
    assertThat(
            call(
                    "select",
                    "{\"sql\": \"SELECT $1::numeric AS n\", \"params\": [0.100000000000000000010]}")
                .at("/rows/0/n")
                .asText())
        .isEqualTo("0.100000000000000000010");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"jsonrpc": | -32700
          [] | -32600
          {"jsonrpc": "2.0", "id": {}, "method": "ping"} | -32600
          {"jsonrpc": "2.0", "id": 1, "method": "nothing"} | -32601
          {"jsonrpc": "2.0", "id": 1, "method": "tools/call"} | -32602
          {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "approve"}} | -32602
          {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "select", "arguments": 3}} | -32602
          {"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": {"uri": "countersign://catalog/pg_catalog"}} | -32002
          """)
  void aBadMessageGetsAProtocolErrorWithoutATrace(String message, int code) {
    Client.Answer answer = bot.post("/mcp", message);
    assertThat(answer.json().at("/error/code").asInt()).as(answer.text()).isEqualTo(code);
    assertThat(answer.text()).doesNotContain("Exception", "modelcontextprotocol", "java.");
  }

  private static JsonNode call(String tool, String arguments) {
    return bot.post(
            "/mcp",
            "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/call\", \"params\": {\"name\": \"%s\", \"arguments\": %s}}"
                .formatted(tool, arguments))
        .ok()
        .at("/result/structuredContent");
  }

  private static Client with(String... namesAndValues) {
    Map<String, String> headers = new HashMap<>(bot.headers());
    for (int i = 0; i < namesAndValues.length; i += 2) {
      headers.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return new Client(rig.url(), headers, null);
  }
}
