package dev.countersign.system.faults;

import static dev.countersign.system.faults.Ledger.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Coded;
import dev.countersign.model.proposal.State;
import dev.countersign.store.Jdbc;
import dev.countersign.store.Login;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Transfers between a few accounts, made all the time by an application and by three agents. A
 * fourth agent runs one job after another.
 */
final class Bank implements AutoCloseable {
  static final int ACCOUNTS = 30;
  static final int OPENING_BALANCE = 1000;
  static final String SECRET = "combination-4711";

  /** A transfer has no unique reference, so one that ran twice would show as two rows. */
  static final String SCHEMA =
      """
      CREATE TABLE account (id int PRIMARY KEY, balance int NOT NULL);
      INSERT INTO account SELECT generate_series(1, %d), %d;
      CREATE TABLE transfer (reference text, payer int, payee int, amount int);
      CREATE FUNCTION book() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        UPDATE account SET balance = balance - NEW.amount WHERE id = NEW.payer;
        UPDATE account SET balance = balance + NEW.amount WHERE id = NEW.payee;
        RETURN NULL;
      END $$;
      CREATE TRIGGER book AFTER INSERT ON transfer FOR EACH ROW EXECUTE FUNCTION book();
      CREATE FUNCTION linger() RETURNS int LANGUAGE sql AS 'SELECT 1 FROM pg_sleep(4)';
      CREATE TABLE vault AS SELECT '%s' AS code;
      CREATE TABLE deposit AS SELECT generate_series(1, 400) AS id, 0 AS interest;
      ALTER TABLE deposit ADD PRIMARY KEY (id);
      CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.003); RETURN NEW; END';
      CREATE TRIGGER dawdle BEFORE UPDATE ON deposit FOR EACH ROW EXECUTE FUNCTION dawdle();
      GRANT SELECT, INSERT, UPDATE ON account, transfer, deposit TO $role;
      """
          .formatted(ACCOUNTS, OPENING_BALANCE, SECRET);

  /**
   * A rule approves the teller's transfers. The clerk's need a person, and the idler's are slow.
   */
  static final String POLICY =
      """
      agents:
        teller:
          role: $role
          profile: controlled_dml
          rules: [{name: transfers, when: {tables: [public.transfer, public.account]}, then: approve}]
        clerk: {role: $role, profile: controlled_dml}
        accountant: {role: $role, profile: controlled_dml, jobs: {max_rows: 1000}}
        idler: {role: $role, profile: controlled_dml, allowed_functions: [public.linger]}
      """;

  private static final String APPLICATION = "application";

  record Transfer(String reference, int payer, int payee, int amount) {
    static Transfer random(String reference, Random random) {
      int payer = random.nextInt(ACCOUNTS);
      int payee = (payer + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
      return new Transfer(reference, payer + 1, payee + 1, 1 + random.nextInt(50));
    }

    String sql() {
      return "INSERT INTO transfer VALUES ('%s', %d, %d, %d)"
          .formatted(reference, payer, payee, amount);
    }

    String row() {
      return "%s|%d|%d|%d".formatted(reference, payer, payee, amount);
    }
  }

  /** A proposal that was accepted, and the state in which it must end. */
  record Accepted(String id, Transfer transfer, State expected) {}

  private interface Turn {
    void take(String reference, Random random) throws SQLException, InterruptedException;
  }

  final List<Accepted> accepted = new CopyOnWriteArrayList<>();
  final AtomicLong applicationTransfers = new AtomicLong();
  final AtomicLong completedJobs = new AtomicLong();
  final AtomicLong longestMillis = new AtomicLong();

  private final Rig rig;
  private final Cluster cluster;
  private final Duration allowedWait;
  private final Client teller;
  private final Client clerk;
  private final Client idler;
  private final Client accountant;
  private final Client reviewer;
  private final List<CompletableFuture<Void>> workers = new ArrayList<>();
  private volatile boolean closing;
  private Connection application;

  /** The application fails if PostgreSQL keeps it waiting for a lock for {@code allowedWait}. */
  Bank(Rig rig, Cluster cluster, Random seeds, Duration allowedWait) {
    this.rig = rig;
    this.cluster = cluster;
    this.allowedWait = allowedWait;
    teller = rig.agent("teller");
    clerk = rig.agent("clerk");
    idler = rig.agent("idler");
    accountant = rig.agent("accountant");
    reviewer = rig.reviewer("ana");
    repeat(APPLICATION, 20, seeds, this::transferDirectly);
    repeat("teller", 100, seeds, this::transferByRule);
    repeat("clerk", 100, seeds, this::transferWithReview);
    repeat("idler", 100, seeds, this::transferSlowly);
    repeat("accountant", 500, seeds, (reference, random) -> addInterest(reference));
  }

  private void repeat(String name, int pauseMillis, Random seeds, Turn turn) {
    Random random = new Random(seeds.nextLong());
    Runnable turns =
        () -> {
          try {
            for (int n = 1; !closing; n++) {
              turn.take(name + "-" + n, random);
              Thread.sleep(pauseMillis);
            }
          } catch (SQLException | InterruptedException e) {
            throw new IllegalStateException("The " + name + " failed at " + Instant.now(), e);
          }
        };
    workers.add(CompletableFuture.runAsync(turns, work -> new Thread(work, name).start()));
  }

  /** It may meet a crashed server, but never a lock timeout or a deadlock. */
  private void transferDirectly(String reference, Random random) throws SQLException {
    try {
      if (application == null || application.isClosed()) {
        application = rig.database().connect();
        Jdbc.script(application, "SET lock_timeout = " + allowedWait.toMillis());
        application.setAutoCommit(false);
      }
      longestMillis.accumulateAndGet(timed(Transfer.random(reference, random).sql()), Math::max);
      application.commit();
      applicationTransfers.incrementAndGet();
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).matches("(08|57P).*")) {
        throw e;
      }
      if (application != null) {
        application.close();
      }
    }
  }

  /** By the server's clock, since this JVM's own pauses are not the application's waits. */
  private long timed(String sql) throws SQLException {
    try (Statement statement = application.createStatement()) {
      statement.execute(
          sql + "; SELECT (extract(epoch FROM clock_timestamp() - now()) * 1000)::bigint");
      statement.getMoreResults();
      statement.getResultSet().next();
      return statement.getResultSet().getLong(1);
    }
  }

  /** Now and then it also reaches for a table that its role may not read. */
  private void transferByRule(String reference, Random random) {
    Transfer transfer = Transfer.random(reference, random);
    if (random.nextInt(20) > 0) {
      accepted.add(
          new Accepted(propose(teller, reference, transfer.sql()), transfer, State.COMMITTED));
    } else {
      String id =
          propose(teller, reference, transfer.sql() + " RETURNING (SELECT code FROM vault)");
      accepted.add(new Accepted(id, transfer, State.REJECTED));
    }
  }

  private void transferWithReview(String reference, Random random) {
    Transfer transfer = Transfer.random(reference, random);
    boolean wanted = random.nextInt(4) > 0;
    String id = propose(clerk, reference, transfer.sql());
    accepted.add(new Accepted(id, transfer, wanted ? State.COMMITTED : State.DECLINED));
    String path = "/v1/proposals/" + id;
    soon("the review of " + id)
        .until(
            () -> {
              JsonNode proposal = answer(() -> asReviewer().get(path + "?wait=1")).ok();
              State state = Coded.of(State.class, proposal.get("state").asText());
              if (state == State.AWAITING_REVIEW) {
                Map<String, String> approval =
                    Map.of(
                        "digest", proposal.at("/effect/digest").asText(), "binding", "same_rows");
                answer(
                    () ->
                        wanted
                            ? asReviewer().post(path + "/approve", approval)
                            : asReviewer().post(path + "/decline", Map.of()));
              }
              return state.isFinal();
            });
  }

  /** Its dry run would hold two accounts for four seconds. It withdraws after two. */
  private void transferSlowly(String reference, Random random) throws InterruptedException {
    Transfer transfer = Transfer.random(reference, random);
    String id = propose(idler, reference, transfer.sql(), "SELECT linger()");
    accepted.add(new Accepted(id, transfer, State.WITHDRAWN));
    Thread.sleep(2000);
    answer(
            () ->
                idler
                    .at(cluster.url(Login.PROPOSER))
                    .post("/v1/proposals/" + id + "/withdraw", Map.of()))
        .ok();
  }

  private void addInterest(String reference) {
    Map<String, Object> body =
        Map.of(
            "sql",
            "UPDATE deposit SET interest = interest + 1 WHERE true",
            "idempotency_key",
            reference,
            "bounds",
            Map.of("max_rows", 1000));
    String path =
        "/v1/jobs/"
            + answer(() -> accountant.at(cluster.url(Login.PROPOSER)).post("/v1/jobs", body))
                .ok()
                .get("id")
                .asText();
    soon(path)
        .until(
            () -> {
              JsonNode job = answer(() -> asReviewer().get(path + "?wait=1")).ok();
              String state = job.get("state").asText();
              assertThat(state)
                  .as(job.toString())
                  .isIn("received", "awaiting_review", "running", "completed");
              if (state.equals("awaiting_review")) {
                answer(
                    () ->
                        asReviewer()
                            .post(path + "/approve", Map.of("digest", job.get("digest").asText())));
              }
              return state.equals("completed");
            });
    completedJobs.incrementAndGet();
  }

  private String propose(Client agent, String key, String... statements) {
    Map<String, Object> body =
        Map.of(
            "idempotency_key",
            key,
            "statements",
            Stream.of(statements).map(sql -> Map.of("sql", sql)).toList());
    return answer(() -> agent.at(cluster.url(Login.PROPOSER)).post("/v1/proposals", body))
        .ok()
        .get("id")
        .asText();
  }

  private Client asReviewer() {
    return reviewer.at(cluster.url(Login.REVIEWER));
  }

  /** Repeats a request for as long as its answer says to, or there is none. */
  private static Client.Answer answer(Supplier<Client.Answer> request) {
    Client.Answer answer =
        soon("an answer")
            .ignoreException(UncheckedIOException.class)
            .until(request::get, each -> each.status() != 503 && each.status() != 429);
    assertThat(answer.status()).as(answer.text()).isLessThan(500);
    return answer;
  }

  /** Whether the application or an agent has met something that it should not. */
  boolean hasFailed() {
    return workers.stream().anyMatch(CompletableFuture::isCompletedExceptionally);
  }

  /** Lets each finish the transfer in hand, and throws what any of them has met. */
  @Override
  public void close() throws SQLException {
    closing = true;
    CompletableFuture.allOf(workers.toArray(CompletableFuture[]::new)).join();
    application.close();
  }
}
