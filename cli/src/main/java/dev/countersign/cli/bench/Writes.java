package dev.countersign.cli.bench;

import dev.countersign.embedded.Ports;
import dev.countersign.model.identity.Agent;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Measures the one-row UPDATE: straight through JDBC, and through the whole workflow. */
final class Writes {
  private static final int ROUNDS = 3;
  private static final int DIRECT_CLIENTS = 16;
  private static final int WORKFLOW_CLIENTS = 128;
  private static final int ROUNDS_IN_A_FULL_LOAD = 10;

  /** Short turns, so that a slow moment of the machine falls on both tables. */
  private static final int APPLICATION_TURNS = 15;

  private final Bench bench;
  private final Duration round;
  private final String token;
  private boolean warm;

  Writes(Bench bench, Duration round) throws SQLException {
    this.bench = bench;
    this.round = round;
    this.token = bench.token(Agent.named("teller"));
  }

  private static String update(String table, int account) {
    return "UPDATE " + table + " SET balance = balance + 1 WHERE id = " + account;
  }

  private Load.Result direct(String table, int clients, Duration length)
      throws IOException, SQLException, InterruptedException {
    return Load.run(
        () -> {
          Connection connection = bench.database.connect();
          Statement statement = connection.createStatement();
          return new Load.Writer() {
            @Override
            public void write(int account) throws SQLException {
              statement.executeUpdate(update(table, account));
            }

            @Override
            public void close() throws SQLException {
              connection.close();
            }
          };
        },
        clients,
        length);
  }

  private Load.Result workflow(int clients, Duration length)
      throws IOException, SQLException, InterruptedException {
    bench.serve();
    return Load.run(
        () -> {
          Wire wire = new Wire(bench.port, token);
          return new Load.Writer() {
            @Override
            public void write(int account) throws IOException {
              String answer =
                  wire.call(
                      "POST /v1/proposals?wait=60&until=final",
                      "{\"sql\": \"" + update("account", account) + "\"}");
              if (!answer.contains("\"state\":\"committed\"")) {
                throw new IOException(answer);
              }
            }

            @Override
            public void close() throws IOException {
              wire.close();
            }
          };
        },
        clients,
        length);
  }

  /** Gives the JVM's compiler time to finish. */
  private void warmUp() throws IOException, SQLException, InterruptedException {
    if (!warm) {
      workflow(WORKFLOW_CLIENTS, round.multipliedBy(ROUNDS_IN_A_FULL_LOAD));
      bench.awaitAudit();
      warm = true;
    }
  }

  /** The workflow's writes a second over direct ones', in rounds that alternate. */
  private double shareOfDirect() throws IOException, SQLException, InterruptedException {
    double[] shares = new double[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
      double direct = direct("account", DIRECT_CLIENTS, round.dividedBy(2)).perSecond();
      shares[i] = workflow(WORKFLOW_CLIENTS, round).perSecond() / direct;
      bench.awaitAudit();
    }
    return Figure.median(shares);
  }

  List<Figure> againstDirect() throws IOException, SQLException, InterruptedException {
    warmUp();
    direct("account", DIRECT_CLIENTS, round.dividedBy(2));
    Load.Result direct = direct("account", DIRECT_CLIENTS, round);
    Load.Result directAlone = direct("account", 1, round);
    double serverBefore = bench.serverMillis();
    Map<Long, Double> postgresBefore = bench.postgresMillis();
    Load.Result full = workflow(WORKFLOW_CLIENTS, round.multipliedBy(ROUNDS_IN_A_FULL_LOAD));
    double lag = bench.awaitAudit();
    double server = bench.serverMillis() - serverBefore;
    double postgres =
        bench.postgresMillis().entrySet().stream()
            .mapToDouble(
                process -> process.getValue() - postgresBefore.getOrDefault(process.getKey(), 0.0))
            .sum();
    Load.Result alone = workflow(1, round);

    List<Figure> figures = new ArrayList<>(describe("Direct JDBC", direct, directAlone));
    figures.addAll(describe("Workflow", full, alone));
    figures.add(
        Figure.of("Workflow, CPU a write in Countersign and Kafka", server / full.writes(), "ms"));
    figures.add(Figure.of("Workflow, CPU a write in PostgreSQL", postgres / full.writes(), "ms"));
    figures.add(
        Figure.of(
                "Committed writes a second, to direct", full.perSecond() / direct.perSecond(), "x")
            .atLeast(0.08));
    figures.add(
        Figure.of(
                "One client's time, to a direct write",
                directAlone.perSecond() / alone.perSecond(),
                "x")
            .atMost(50));
    figures.add(Figure.of("Audit lag after the full load", lag, "s").atMost(5));
    return figures;
  }

  private static List<Figure> describe(String side, Load.Result full, Load.Result alone) {
    return List.of(
        Figure.of(side + ", throughput", full.perSecond(), "writes/s"),
        Figure.of(side + ", p50 under that load", full.p50Millis(), "ms"),
        Figure.of(side + ", p99 under that load", full.p99Millis(), "ms"),
        Figure.of(side + ", p50 of one client", alone.p50Millis(), "ms"),
        Figure.of(side + ", p99 of one client", alone.p99Millis(), "ms"));
  }

  List<Figure> ofTheApplication() throws IOException, SQLException, InterruptedException {
    Duration turn = round.dividedBy(6);
    double[] ratios = new double[APPLICATION_TURNS];
    for (int i = 0; i < ratios.length; i++) {
      double first = direct(i % 2 == 0 ? "watched" : "unwatched", DIRECT_CLIENTS, turn).perSecond();
      double second =
          direct(i % 2 == 0 ? "unwatched" : "watched", DIRECT_CLIENTS, turn).perSecond();
      ratios[i] = i % 2 == 0 ? first / second : second / first;
    }
    return List.of(
        Figure.of(
                "The application's writes on a watched table, to unwatched",
                Figure.median(ratios),
                "x")
            .atLeast(0.9));
  }

  List<Figure> withASecondProcess() throws IOException, SQLException, InterruptedException {
    warmUp();
    double one = shareOfDirect();
    Process second = bench.serve(Ports.free(), "verifier", "executor");
    workflow(WORKFLOW_CLIENTS, round.multipliedBy(ROUNDS_IN_A_FULL_LOAD));
    bench.awaitAudit();
    double two = shareOfDirect();
    second.destroy();
    second.waitFor();
    return List.of(
        Figure.of(
            "Throughput with a second verifier and executor, to one of each", two / one, "x"));
  }

  List<Figure> withHistory(int proposals) throws IOException, SQLException, InterruptedException {
    warmUp();
    double before = shareOfDirect();
    PastProposals.add(bench.database, proposals);
    workflow(WORKFLOW_CLIENTS, round);
    bench.awaitAudit();
    return List.of(
        Figure.of(
                "Throughput with %,d more past proposals, to before".formatted(proposals),
                shareOfDirect() / before,
                "x")
            .atLeast(0.9));
  }
}
