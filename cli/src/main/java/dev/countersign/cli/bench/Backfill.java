package dev.countersign.cli.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.JobState;
import dev.countersign.store.Jdbc;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;

/** Times a job that changes every row of a large table, while the application writes to it too. */
final class Backfill {
  private static final int PLAIN_BATCH = 1000;
  private static final int PLAIN_ROUNDS = 2;
  private static final long APPLICATION_PAUSE_MILLIS = 10;

  /** How long a backfill took, and the longest of the application's writes beside it. */
  private record Timing(double seconds, double longestWaitMillis) {}

  @FunctionalInterface
  private interface Work {
    void run() throws IOException, SQLException;
  }

  private final Bench bench;

  Backfill(Bench bench) {
    this.bench = bench;
  }

  /** A shared machine's speed drifts, so what the job is compared with runs on both sides of it. */
  List<Figure> measure(int rows) throws IOException, SQLException, InterruptedException {
    bench.serve();
    bench.createAccounts("plain_backfill", 0);
    asJob(rows / 10);
    double tenthBefore = asJob(rows / 10).seconds();
    double plainBefore = plainSeconds(rows);
    Timing whole = asJob(rows);
    double plain = (plainBefore + plainSeconds(rows)) / 2;
    double tenth = (tenthBefore + asJob(rows / 10).seconds()) / 2;
    String name = "A job on %,d rows".formatted(rows);
    return List.of(
        Figure.of(name, rows / whole.seconds(), "rows/s"),
        Figure.of(name + ", to a plain batched loop", plain / whole.seconds(), "x").atLeast(0.1),
        Figure.of(name + ", to one a tenth its size", whole.seconds() / tenth, "x").atMost(12),
        Figure.of(
                "The application's longest write beside that job", whole.longestWaitMillis(), "ms")
            .atMost(500));
  }

  private double plainSeconds(int rows) throws IOException, SQLException, InterruptedException {
    double seconds = 0;
    for (int round = 0; round < PLAIN_ROUNDS; round++) {
      refill("plain_backfill", rows);
      seconds += besideTheApplication("plain_backfill", rows, () -> inPlainBatches(rows)).seconds();
    }
    return seconds / PLAIN_ROUNDS;
  }

  /**
   * Returns when the auditor's slot has read past the filling, which is no part of either figure.
   */
  private void refill(String table, int rows) throws InterruptedException {
    bench.database.execute(
        "TRUNCATE %s; INSERT INTO %1$s SELECT generate_series(1, %d)".formatted(table, rows));
    bench.database.execute("VACUUM ANALYZE " + table);
    String end = bench.database.query("SELECT pg_current_wal_flush_lsn()");
    while (!bench
        .database
        .rows("SELECT pid FROM pg_stat_replication WHERE sent_lsn < '" + end + "'")
        .isEmpty()) {
      Thread.sleep(100);
    }
  }

  private void inPlainBatches(int rows) throws SQLException {
    try (Connection connection = bench.database.connect()) {
      for (int after = 0; after < rows; after += PLAIN_BATCH) {
        Jdbc.update(
            connection,
            "UPDATE plain_backfill SET balance = balance + 1 WHERE id > ? AND id <= ?",
            after,
            after + PLAIN_BATCH);
      }
    }
  }

  /** The time runs from the approval to the job's end. */
  private Timing asJob(int rows) throws IOException, SQLException, InterruptedException {
    refill("backfill", rows);
    try (Wire agent = new Wire(bench.port, bench.token(Agent.named("backfill")));
        Wire reviewer =
            new Wire(
                bench.port, bench.token(new Reviewer("bench", null, null, true, Set.of(), true)))) {
      JsonNode sent =
          call(
              agent,
              "POST /v1/jobs",
              Json.write(
                  Map.of(
                      "sql",
                      "UPDATE backfill SET balance = balance + 1 WHERE true",
                      "bounds",
                      Map.of("max_rows", rows))));
      String path = "/v1/jobs/" + sent.path("id").asText();
      Timing timing =
          besideTheApplication(
              "backfill",
              rows,
              () -> {
                JsonNode job =
                    call(
                        reviewer,
                        "POST " + path + "/approve",
                        Json.write(Map.of("digest", sent.path("digest"))));
                while (job.path("state").asText().equals(JobState.RUNNING.code())) {
                  job = call(reviewer, "GET " + path, "");
                }
                if (job.path("rows").asLong() != rows) {
                  throw Failure.refused(
                      "The job did not change every row, so there is no figure: " + job);
                }
              });
      bench.awaitAudit();
      return timing;
    }
  }

  private static JsonNode call(Wire wire, String request, String body) throws IOException {
    return Json.read(wire.call(request + "?wait=60", body), JsonNode.class);
  }

  private Timing besideTheApplication(String table, int rows, Work work)
      throws IOException, SQLException {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Double> longest =
        CompletableFuture.supplyAsync(
            () -> writeUntil(done, table, rows), task -> new Thread(task).start());
    long began = System.nanoTime();
    try {
      work.run();
    } finally {
      done.set(true);
    }
    return new Timing((System.nanoTime() - began) / 1e9, longest.join());
  }

  /** Returns the longest write, in milliseconds. */
  private double writeUntil(AtomicBoolean done, String table, int rows) {
    long longest = 0;
    try (Connection connection = bench.database.connect()) {
      while (!done.get()) {
        long began = System.nanoTime();
        Jdbc.update(
            connection,
            "UPDATE " + table + " SET balance = balance + 1 WHERE id = ?",
            1 + ThreadLocalRandom.current().nextInt(rows));
        longest = Math.max(longest, System.nanoTime() - began);
        Thread.sleep(APPLICATION_PAUSE_MILLIS);
      }
    } catch (SQLException | InterruptedException e) {
      throw Failure.refused("One of the application's writes failed: " + e.getMessage());
    }
    return longest / 1e6;
  }
}
