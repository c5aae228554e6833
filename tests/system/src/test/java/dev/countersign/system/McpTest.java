package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.Main;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** MCP, with the official TypeScript client and with messages that no client should send. */
class McpTest {
  private static final String CLIENT = "@modelcontextprotocol/sdk@1.32.3";
  private static final Path FOLDER = Path.of("target", "mcp-client").toAbsolutePath();

  private static Rig rig;
  private static Client bot;

  @BeforeAll
  static void start() {
    rig =
        Rig.start(
            """
            CREATE TABLE ticket (id int PRIMARY KEY, subject text, status text DEFAULT 'open');
            INSERT INTO ticket VALUES (1, 'http'), (2, 'stdio');
            GRANT ALL ON ticket TO $role;
            """,
            """
            agents:
              bot:
                role: $role
                profile: controlled_dml
                rules: [{name: closing, when: {operations: [update], columns: [status]}, then: approve}]
            """);
    bot = rig.agent("bot");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "stdio"})
  void theOfficialClientRepairsAQueryAndCommitsAChange(String transport) throws Exception {
    if (!Files.exists(Files.createDirectories(FOLDER).resolve("node_modules/.package-lock.json"))) {
      run(
          "npm",
          "install",
          "--prefix",
          ".",
          "--prefer-offline",
          "--ignore-scripts",
          "--no-audit",
          "--no-fund",
          CLIENT);
    }
    try (InputStream script = getClass().getResourceAsStream("mcp-client.mjs")) {
      Files.write(FOLDER.resolve("client.mjs"), script.readAllBytes());
    }
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    run(
        "node",
        "client.mjs",
        transport,
        java,
        "-XX:TieredStopAtLevel=1",
        "-cp",
        System.getProperty("java.class.path"),
        Main.class.getName(),
        "mcp");
    assertThat(rig.query("SELECT status FROM ticket WHERE subject = ?", transport))
        .isEqualTo("closed");
  }

  @Test
  void onlyAnAgentMayCallAndOnlyAsItself() {
    String ping = "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"ping\"}";
    assertThat(bot.post("/mcp", ping).ok().has("result")).isTrue();
    assertThat(new Client(rig.url(), Map.of(), null).post("/mcp", ping).refusal())
        .isEqualTo("401 unauthenticated");
    assertThat(rig.reviewer("ana").post("/mcp", ping).refusal()).isEqualTo("403 forbidden");
    Map<String, String> foreign = new HashMap<>(bot.headers());
    foreign.put("Origin", "https://elsewhere.example");
    assertThat(new Client(rig.url(), foreign, null).post("/mcp", ping).refusal())
        .isEqualTo("403 forbidden");
    assertThat(
            call("select", "{\"sql\": \"SELECT 1\", \"role\": \"postgres\"}")
                .get("reason")
                .asText())
        .isEqualTo("invalid_request");
    assertThat(bot.get("/mcp").status()).isEqualTo(405);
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

  private static void run(String... command) throws IOException, InterruptedException {
    Path log = FOLDER.resolve("output.txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(FOLDER.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(Map.of("COUNTERSIGN_URL", rig.url(), "COUNTERSIGN_TOKEN", bot.token()));
    Process process = builder.start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      process.destroyForcibly();
    }
  }
}
