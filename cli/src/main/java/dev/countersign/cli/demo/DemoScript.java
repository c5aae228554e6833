package dev.countersign.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.cli.client.Api;
import dev.countersign.cli.client.ProposalText;
import dev.countersign.cli.shell.Invocation;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.Secret;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.settings.Home;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The demo's script. It goes through the HTTP API and the commands, as anyone else would. */
final class DemoScript {
  private static final Duration WAIT = Duration.ofSeconds(60);
  private static final Duration POLL = Duration.ofMillis(300);
  private static final String CLEANUP = "Remove a duplicate account. Nothing else is affected.";

  private final Invocation invocation;
  private final Terminal terminal;
  private final Home home;
  private final Shop shop;
  private final String url;
  private final Secret agent;
  private final Secret reviewer;
  private @Nullable JsonNode waiting;

  DemoScript(Invocation invocation, Home home, Shop shop, String url) throws SQLException {
    this.invocation = invocation;
    this.terminal = invocation.terminal();
    this.home = home;
    this.shop = shop;
    this.url = url;
    this.agent = shop.token(Agent.named("support-bot"));
    this.reviewer = shop.token(new Reviewer("you", null, null, true, Set.of("dba"), true));
  }

  void asAgent() throws SQLException {
    Optional<String> order = shop.find("SELECT id FROM orders ORDER BY id DESC LIMIT 1");
    Optional<String> customer = shop.find("SELECT customer_id FROM orders ORDER BY 1 LIMIT 1");
    if (order.isEmpty() || customer.isEmpty()) {
      terminal.line(
          "The shop has no orders left to play with. Delete " + home + " to start afresh.");
      return;
    }
    propose(
        "1. The agent refunds a late delivery. A rule covers small refunds.",
        "INSERT INTO refund (order_id, amount, reason) VALUES ("
            + order.get()
            + ", 4.50, 'Late delivery')",
        "The parcel came two days late.");
    propose(
        "2. It forgets a WHERE clause.",
        "UPDATE orders SET status = 'shipped'",
        "Mark the order as shipped.");
    String scene = "3. It deletes one duplicate customer, which looks harmless.";
    String delete = "DELETE FROM customer WHERE id = " + customer.get();
    waiting =
        api().items("/v1/proposals?state=awaiting_review", Integer.MAX_VALUE).stream()
            .filter(earlier -> earlier.path("intent").asText().equals(CLEANUP))
            .findFirst()
            .orElse(null);
    if (waiting != null) {
      tell(scene, waiting.at("/statements/0/sql").asText());
      new ProposalText(terminal, waiting).brief();
    } else {
      JsonNode proposal = propose(scene, delete, CLEANUP);
      waiting = proposal.path("state").asText().equals("awaiting_review") ? proposal : null;
    }
  }

  /** Throws a {@link Failure} unless the waiting change commits and the audit log verifies. */
  void asReviewer() throws InterruptedException {
    if (waiting == null) {
      throw Failure.refused(
          "No change waits for review, so the demo cannot finish. Delete "
              + home
              + " to start afresh.");
    }
    String id = ProposalText.shortId(waiting);
    type("4. A reviewer reads what it would really do.", "show", id);
    type(
        "5. The reviewer approves exactly that effect.",
        "approve",
        id,
        "--digest",
        waiting.at("/effect/digest").asText(),
        "--until-final");
    awaitAuditor();
    type(
        "6. Every step is in the audit log, which matches the database.",
        "audit",
        "verify",
        "--against-database");
  }

  void invite() throws SQLException {
    String command =
        invocation.variable("COUNTERSIGN_COMMAND").map(DemoScript::quoted).orElse("countersign");
    terminal.lines(
        """

        Now you are the reviewer. Open this link, which signs you in once:

          %s

        Or, in another terminal:

          export COUNTERSIGN_HOME=%s COUNTERSIGN_URL=%s
          export COUNTERSIGN_TOKEN=%s
          %s %s
          %s audit tail

        To be the agent instead:

          export COUNTERSIGN_TOKEN=%s
          %s propose "UPDATE product SET price = price * 1.1 WHERE price < 10"

        The policy is in %s. Ctrl-C stops everything and keeps the data.
        """
            .formatted(
                shop.signInLink(reviewer),
                quoted(home.toString()),
                url,
                reviewer.reveal(),
                command,
                waiting == null ? "pending" : "show " + ProposalText.shortId(waiting),
                command,
                agent.reveal(),
                command,
                home.settingsFile()));
  }

  private static String quoted(String word) {
    return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  private JsonNode propose(String scene, String sql, String intent) {
    tell(scene, sql);
    JsonNode proposal =
        api()
            .post(
                "/v1/proposals?wait=" + WAIT.toSeconds(),
                Json.MAPPER.createObjectNode().put("sql", sql).put("intent", intent));
    new ProposalText(terminal, proposal).brief();
    return proposal;
  }

  private void type(String scene, String... words) throws InterruptedException {
    tell(scene, "countersign " + String.join(" ", words));
    if (run(terminal.out(), words) != 0) {
      throw Failure.refused("That step of the demo failed. To start afresh, delete " + home + ".");
    }
  }

  /** A record that is not on the topic yet is mere lag to the verifier, and would go unchecked. */
  private void awaitAuditor() throws InterruptedException {
    long deadline = System.nanoTime() + WAIT.toNanos();
    while (true) {
      ByteArrayOutputStream report = new ByteArrayOutputStream();
      if (run(
                  new PrintStream(report, true, UTF_8),
                  "audit",
                  "verify",
                  "--against-database",
                  "--json")
              != 0
          || Json.read(report.toString(UTF_8), JsonNode.class).at("/database/waiting").asLong()
              == 0) {
        return;
      }
      if (System.nanoTime() - deadline > 0) {
        throw Failure.refused(
            "The auditor has not logged every record after a minute. See the messages above.");
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  private int run(PrintStream out, String... words) throws InterruptedException {
    Map<String, String> environment =
        Map.of(
            "COUNTERSIGN_HOME",
            home.toString(),
            "COUNTERSIGN_URL",
            url,
            "COUNTERSIGN_TOKEN",
            reviewer.reveal());
    int status =
        invocation.program().run(List.of(words), environment, terminal.in(), out, terminal.err());
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return status;
  }

  private void tell(String scene, String typed) {
    terminal.line("");
    terminal.line(scene);
    terminal.line("> " + typed);
  }

  private Api api() {
    return Api.at(url, agent.reveal(), problem -> {}).waiting(WAIT);
  }
}
