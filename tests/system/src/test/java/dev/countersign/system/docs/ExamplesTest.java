package dev.countersign.system.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.embedded.Ports;
import dev.countersign.system.Rig;
import dev.countersign.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the README and the tutorial as a reader would. {@code DemoTest} runs their demo. */
class ExamplesTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w+)\n(.*?)```");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|#.*|(\\S+)");
  private static final Map<String, Pattern> KEPT =
      Map.of(
          "$ID", Pattern.compile("\\b(\\p{XDigit}{8}-[-\\p{XDigit}]{27})\\b"),
          "$DIGEST", Pattern.compile("\\b(\\p{XDigit}{64})\\b"));

  @TempDir Path home;
  private final LocalDatabase database = TestServers.newDatabase();
  private final int port = Ports.free();
  private final Map<String, String> variables = new HashMap<>();
  private Thread server;

  @AfterEach
  void stop() throws InterruptedException {
    if (server != null) {
      server.interrupt();
      server.join();
    }
    database.close();
  }

  @Test
  void theReadmeLeadsToAProposalThatWaitsForAPerson() throws IOException {
    follow(
        blocks("docs/tutorial.md").stream().filter(block -> block.group(1).equals("sql")).toList());

    follow(blocks("README.md"));

    assertThat(database.query("SELECT state FROM countersign_state.progress"))
        .isEqualTo("awaiting_review");
  }

  @Test
  void theTutorialCommitsAndUndoes() throws IOException {
    follow(blocks("docs/tutorial.md"));

    assertThat(database.rows("SELECT state FROM countersign.outcome"))
        .containsExactly("committed", "committed", "committed");
    assertThat(database.query("SELECT o.id, amount FROM orders o JOIN refund ON order_id = o.id"))
        .isEqualTo("7|4.50");
  }

  /** The page's code blocks, with this test's database and role in place of the examples'. */
  private List<MatchResult> blocks(String page) throws IOException {
    String text =
        Files.readString(Path.of("../..", page))
            .replace("postgresql://admin@127.0.0.1:5432/shop", database.adminUrl())
            .replace("postgresql://127.0.0.1:5432/shop", database.url())
            .replace("support_bot", database.unique("support_bot"));
    return BLOCK.matcher(text).results().toList();
  }

  private void follow(List<MatchResult> blocks) throws IOException {
    for (MatchResult block : blocks) {
      switch (block.group(1)) {
        case "sql" -> database.execute(block.group(2));
        case "yaml" ->
            Files.writeString(
                home.resolve("countersign.yaml"),
                block.group(2)
                    + "http: {port: %d}\nkafka: {bootstrap_servers: '%s', topic_prefix: %s}\n"
                        .formatted(port, TestServers.kafka(), TestServers.newTopicPrefix()));
        case "sh" ->
            block
                .group(2)
                .lines()
                .filter(line -> !line.matches("(mvn|./countersign demo)\\b.*"))
                .forEach(this::run);
        default ->
            throw new AssertionError("A block that this test cannot follow: " + block.group());
      }
    }
  }

  private void run(String line) {
    List<String> words = new ArrayList<>();
    for (MatchResult word : WORD.matcher(line).results().toList()) {
      if (word.group(1) != null) {
        words.add(word.group(1));
      } else if (word.group(2) != null) {
        words.add(variables.getOrDefault(word.group(2), word.group(2)));
      }
    }
    Map<String, String> environment =
        new HashMap<>(
            Map.of(
                "COUNTERSIGN_HOME",
                home.toString(),
                "COUNTERSIGN_URL",
                "http://127.0.0.1:" + port));
    if (words.get(0).startsWith("COUNTERSIGN_TOKEN=")) {
      environment.put("COUNTERSIGN_TOKEN", variables.get(words.remove(0).split("=")[1]));
    }
    assertThat(words.remove(0)).isEqualTo("./countersign");
    String[] arguments = words.toArray(String[]::new);
    if (words.get(0).equals("serve")) {
      serve(environment, arguments);
      return;
    }
    String printed = Rig.run(environment, arguments).ok();
    if (words.get(0).equals("token")) {
      keep(
          words.contains("--agent") ? "$AGENT" : "$REVIEWER",
          Pattern.compile("(cs_\\S+)"),
          printed);
    } else if (List.of("propose", "undo", "show").contains(words.get(0))) {
      KEPT.forEach((name, pattern) -> keep(name, pattern, printed));
    }
  }

  private void keep(String name, Pattern pattern, String printed) {
    pattern
        .matcher(printed)
        .results()
        .findFirst()
        .ifPresent(found -> variables.put(name, found.group(1)));
  }

  private void serve(Map<String, String> environment, String[] arguments) {
    server = new Thread(() -> Rig.run(environment, arguments).ok());
    server.start();
    Map<String, String> client = new HashMap<>(environment);
    client.put("COUNTERSIGN_TOKEN", variables.get("$REVIEWER"));
    await().atMost(Duration.ofMinutes(2)).until(() -> Rig.run(client, "pending").status() == 0);
  }
}
