package dev.countersign.system;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands that call the HTTP API, and the operator's commands that need live services. */
class ClientCommandsTest {
  private static final String POLICY =
      """
      agents:
        bot:
          role: $role
          profile: admin
          rules:
            - {name: small, when: {tables: [public.credit], every_row: "new.amount <= 50"}, then: approve}
            - {name: no-huge, when: {tables: [public.credit], min_rows: 3}, then: deny}
        trial:
          role: $role
          profile: controlled_dml
          rules: RULES
      """;
  private static final String TRIAL_RULES =
      "[{name: few, when: {min_rows: 3}, then: deny}, {name: small, when: {every_row: 'new.amount <= 50'}, then: approve}]";

  private static Rig rig;
  private static Client bot;
  private static Client ana;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    rig =
        Rig.start(
            """
            CREATE TABLE person (id int PRIMARY KEY, name text, note text);
            CREATE TABLE pet (id int PRIMARY KEY, owner int REFERENCES person ON DELETE CASCADE);
            CREATE TABLE credit (amount numeric, note text);
            INSERT INTO person SELECT i, 'Name ' || i, repeat('x', 5000) FROM generate_series(1, 9) i;
            INSERT INTO pet VALUES (1, 1);
            GRANT ALL ON person, pet, credit TO $role;
            GRANT CREATE ON SCHEMA public TO $role;
            """,
            POLICY.replace("RULES", TRIAL_RULES));
    bot = rig.agent("bot");
    ana = rig.reviewer("ana");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void aReviewerListsReadsAndApprovesByAnIdsStart() {
    JsonNode proposal =
        json(rig.cli(bot, "propose", "DELETE FROM person WHERE id = $1", "-p", "1", "--json"));
    String id = proposal.get("id").asText().substring(0, 13);
    String digest = proposal.at("/effect/digest").asText();

    assertThat(rig.cli(ana, "pending").ok()).containsPattern(id + " .* bot +Deletes ");
    assertThat(rig.cli(ana, "show", id).ok())
        .contains(
            "public.person\n  - delete id = 1\n      name  'Name 1'",
            "public.pet (side effect)",
            "--digest " + digest);
    assertThat(rig.cli(bot, "show", id).ok()).contains("awaiting_review").doesNotContain("Name 1");
    assertThat(rig.cli(ana, "approve", id, "--digest", "0".repeat(64)).err())
        .contains("stale_digest");
    assertThat(rig.cli(ana, "approve", id, "--digest", digest).ok()).startsWith("committed ");
    assertThat(rig.query("SELECT count(*) FROM pet")).isEqualTo("0");
  }

  @Test
  void nothingThatAnAgentWroteSteersTheTerminal() {
    String hostile = "a\u001b[2J\u009b\r\n\u202e";
    String id =
        json(rig.cli(
                bot,
                "propose",
                "UPDATE person SET name = $1, note = NULL WHERE id = 2 /* \u001b[1A */ AND true",
                "-p",
                hostile,
                "--intent",
                hostile,
                "--json"))
            .get("id")
            .asText();

    String shown = rig.cli(ana, "show", id).ok();
    String asJson = rig.cli(ana, "show", id, "--json").ok();

    assertThat(shown).contains("'Name 2' -> 'a‹U+001B›[2J‹U+009B›‹\\r›‹\\n›‹U+202E›'", "-> NULL");
    assertThat(shown + asJson).doesNotContain("\u001b", "\u009b", "\r", "\u202e");
    assertThat(Json.read(asJson, JsonNode.class).at("/changes/0/new/name").asText())
        .isEqualTo(hostile);
  }

  @Test
  void aLongValueIsShownWhereItDiffers() {
    JsonNode proposal =
        bot.propose("UPDATE person SET note = overlay(note PLACING 'HERE' FROM 4000) WHERE id = 3");

    assertThat(rig.cli(ana, "show", proposal.get("id").asText()).ok()).contains("xxHERExx");
  }

  @Test
  void aSchemaChangeIsShownAsItsDifferences() {
    JsonNode proposal = bot.propose("CREATE TABLE tag (label text NOT NULL)");

    assertThat(rig.cli(ana, "show", proposal.get("id").asText()).ok())
        .contains("Schema of public.tag", "+ column label: text");
  }

  @Test
  void declinesAndWithdraws() {
    String first = bot.propose("DELETE FROM person WHERE id = 4").get("id").asText();
    String second = bot.propose("DELETE FROM person WHERE id = 5").get("id").asText();

    assertThat(rig.cli(ana, "decline", first, "--comment", "Not yet").ok())
        .contains("Declined by ana: 'Not yet'");
    assertThat(rig.cli(bot, "withdraw", second).ok()).startsWith("withdrawn ");
    Rig.Output again = rig.cli(ana, "decline", second, "--json");
    assertThat(again.status()).isEqualTo(1);
    assertThat(Json.read(again.out(), JsonNode.class).get("reason").asText())
        .isEqualTo("wrong_state");
  }

  @Test
  void aScriptFromWindowsBecomesOneProposal() throws IOException {
    String script =
        "\uFEFF-- two credits\nBEGIN;\nINSERT INTO credit VALUES (1, 'größe;\nline');\nINSERT INTO credit VALUES (2, 'größe');\nCOMMIT;\n";
    Path file =
        Files.write(folder.resolve("credits.sql"), script.replace("\n", "\r\n").getBytes(UTF_16LE));

    rig.cli(bot, "propose", "--file", file.toString()).ok();

    assertThat(
            rig.query(
                "SELECT string_agg(note, '|' ORDER BY amount) FROM credit WHERE note LIKE 'gr%'"))
        .isEqualTo("größe;\nline|größe");
  }

  @Test
  void aJsonFileKeepsEveryDigitAndItsKey() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("proposal.json"),
            "\uFEFF{\"sql\": \"INSERT INTO credit VALUES ($1, 'exact')\", \"params\": [0.100000000000000000000010], \"idempotency_key\": \"k\"}");

    rig.cli(bot, "propose", "-f", file.toString()).ok();
    rig.cli(bot, "propose", "-f", file.toString()).ok();

    assertThat(rig.query("SELECT amount FROM credit WHERE note = 'exact'"))
        .isEqualTo("0.100000000000000000000010");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ;; ",
      quoteCharacter = '^',
      textBlock =
          """
          a.json ;; {"sql": "x",|} ;; line 2, column 1: JSON allows no comma
          a.json ;; {"sql": "x" // why|} ;; JSON has no comments
          a.json ;; {"sql": "x"}|{"sql": "y"} ;; more follows the end
          a.json ;; {"sql": "x ;; Check that the file is whole
          a.json ;; ["x"] ;; must hold one JSON object
          a.json ;; {"sqll": "x"} ;; sqll
          a.sql ;; SELECT 1;|SELECT 'open ;; a.sql, line 2: a quote
          a.sql ;; -- only a comment ;; holds no statement
          a.sql ;; ```sql|SELECT 1|``` ;; Markdown fence
          a.sql ;; | ;; is empty
          """)
  void aFaultyFileIsWrongUsageWithItsCause(String name, String text, String message)
      throws IOException {
    Path file = Files.writeString(folder.resolve(name), text.replace('|', '\n'));

    Rig.Output output = rig.cli(bot, "propose", "--file", file.toString());

    assertThat(output.err()).contains(message);
    assertThat(output.status()).isEqualTo(2);
  }

  @Test
  void readsChecksAndDescribes() {
    assertThat(
            rig.cli(
                    bot,
                    "query",
                    "SELECT NULL AS a, 'NULL' AS b, '' AS c, $1::int AS d",
                    "--params",
                    "[7]")
                .ok())
        .isEqualTo("a     b       c   d\nNULL  'NULL'  ''  7\n");
    assertThat(rig.cli(bot, "check", "--explain", "SELECT name FROM person WHERE id = 3").ok())
        .contains("Allowed: SELECT", "Scan");
    assertThat(rig.cli(bot, "catalog", "pet").ok())
        .contains("public.pet (table", "references person.id");

    assertThat(rig.cli(bot, "query", "SELECT ‘x’").err()).contains("curly quote");

    Rig.Output misspelt = rig.cli(bot, "check", "SELECT 1; SELECT nmae FROM person");
    assertThat(misspelt.status()).isEqualTo(1);
    assertThat(misspelt.err()).contains("undefined_column, statement 2", "name");
  }

  @Test
  void theExitStatusSaysWhoseFaultItIs() {
    assertThat(rig.cli(bot, "propose", "UPDATE person SET name = ''").status()).isEqualTo(1);
    assertThat(rig.cli(ana, "show", "ffffffff").status()).isEqualTo(1);
    assertThat(rig.cli(ana, "show", "../health").status()).isEqualTo(2);
    assertThat(rig.cli("pending").status()).isEqualTo(2);
    assertThat(rig.cli(ana, "pending", "--url", "localhost:8420").status()).isEqualTo(2);
    assertThat(rig.cli(ana, "--url", "http://127.0.0.1:" + Ports.free(), "pending").status())
        .isEqualTo(3);
  }

  @Test
  void policyTestFindsTheVerdictsThatADraftWouldChange() {
    Client trial = rig.agent("trial");
    trial.propose("INSERT INTO credit VALUES (30, 't')");
    String overBudget = trial.propose("INSERT INTO credit VALUES (40, 't')").get("id").asText();
    String denied = trial.propose("DELETE FROM person WHERE id > 6").get("id").asText();
    String version = rig.query("SELECT policy_version FROM countersign_state.control");
    rig.writeSettings(
        POLICY.replace(
            "RULES",
            "[{name: sum, when: {tables: [public.credit]}, then: approve, budget: {sum: new.amount, max: 60, per: 1h}}]"));

    JsonNode report = json(rig.cli("policy", "test", "--since", "1h", "--json"));

    assertThat(report.get("changed"))
        .extracting(
            each ->
                each.get("id").asText()
                    + " "
                    + each.at("/was/verdict").asText()
                    + " "
                    + each.at("/would_be/verdict").asText())
        .containsExactly(overBudget + " approve review", denied + " deny review");
    assertThat(rig.query("SELECT policy_version FROM countersign_state.control"))
        .isEqualTo(version);
  }

  private static JsonNode json(Rig.Output output) {
    return Json.read(output.ok(), JsonNode.class);
  }
}
