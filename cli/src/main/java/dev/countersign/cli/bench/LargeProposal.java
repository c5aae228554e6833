package dev.countersign.cli.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.State;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Times one proposal that changes many rows and that a person approves: two dry runs and the
 * commit.
 */
final class LargeProposal {
  private static final int ROUNDS = 3;

  private final Bench bench;
  private final String agent;
  private final String reviewer;

  LargeProposal(Bench bench) throws SQLException {
    this.bench = bench;
    this.agent = bench.token(Agent.named("bulk"));
    this.reviewer = bench.token(new Reviewer("bench", null, null, true, Set.of(), true));
  }

  List<Figure> measure(int rows) throws IOException, SQLException, InterruptedException {
    bench.serve();
    reviewed(rows);
    double[] plain = new double[ROUNDS];
    double[] tenth = new double[ROUNDS];
    double[] whole = new double[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
      plain[i] = plain(rows);
      tenth[i] = reviewed(rows / 10);
      whole[i] = reviewed(rows);
    }
    String name = "A %,d-row proposal".formatted(rows);
    return List.of(
        Figure.of(name + ", dry runs and commit", Figure.median(whole), "s"),
        Figure.of(name + ", to the plain UPDATE", Figure.median(whole) / Figure.median(plain), "x")
            .atMost(25),
        Figure.of(
                name + ", to one a tenth its size",
                Figure.median(whole) / Figure.median(tenth),
                "x")
            .atMost(12));
  }

  private static String update(String table, int rows) {
    return "UPDATE " + table + " SET balance = balance + 1 WHERE id <= " + rows;
  }

  private double plain(int rows) throws SQLException {
    try (Connection connection = bench.database.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("VACUUM plain_ledger");
      long began = System.nanoTime();
      statement.executeUpdate(update("plain_ledger", rows));
      return (System.nanoTime() - began) / 1e9;
    }
  }

  private double reviewed(int rows) throws IOException, InterruptedException {
    bench.database.execute("VACUUM ledger");
    try (Wire asAgent = new Wire(bench.port, agent);
        Wire asReviewer = new Wire(bench.port, reviewer)) {
      long began = System.nanoTime();
      JsonNode proposal =
          reach(
              State.AWAITING_REVIEW,
              asAgent,
              "POST /v1/proposals",
              Map.of("sql", update("ledger", rows)));
      reach(
          State.COMMITTED,
          asReviewer,
          "POST /v1/proposals/" + proposal.get("id").asText() + "/approve",
          Map.of("digest", proposal.at("/effect/digest")));
      double seconds = (System.nanoTime() - began) / 1e9;
      bench.awaitAudit();
      return seconds;
    }
  }

  private static JsonNode reach(State wanted, Wire wire, String request, Map<String, ?> body)
      throws IOException {
    JsonNode proposal =
        Json.read(wire.call(request + "?wait=60", Json.write(body)), JsonNode.class);
    while (Set.of(State.RECEIVED.code(), State.APPROVED.code())
        .contains(proposal.path("state").asText())) {
      proposal =
          Json.read(
              wire.call("GET /v1/proposals/" + proposal.get("id").asText() + "?wait=60", ""),
              JsonNode.class);
    }
    if (!proposal.path("state").asText().equals(wanted.code())) {
      throw Failure.refused(
          "The large proposal did not become "
              + wanted.code()
              + ", so there is no figure: "
              + proposal);
    }
    return proposal;
  }
}
