package dev.countersign.audit.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Flaw;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.log.AuditLog;
import dev.countersign.audit.log.Ranges;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.store.Jdbc;
import dev.countersign.store.RecordType;
import dev.countersign.store.records.AdminEvents;
import dev.countersign.store.records.Control;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Events that the log has and the database lost, in a restore or a lossy failover. */
public final class Divergence {
  private static final String FOUND = "history_diverged";
  private static final String RECONCILED = "audit_reconciled";

  /**
   * What the database lost.
   *
   * @param records how many of each type
   * @param adminEvents such as a revoked token or a freeze, which the operator must do again
   */
  public record Loss(
      long events,
      Map<String, Long> records,
      List<LostProposal> proposals,
      List<JsonNode> adminEvents) {}

  /**
   * A proposal of which the database lost the start or the end, or a job of which it lost a batch.
   *
   * @param loggedState its outcome in the log, if it had one
   */
  public record LostProposal(String id, long seq, @Nullable String loggedState, long rows) {}

  private record Detail(long events, String seqs) {}

  /** A lost proposal's idempotency key, with the agent, tenant and workspace that it belongs to. */
  private record Key(
      String proposal,
      String key,
      String agent,
      @Nullable String tenant,
      @Nullable String workspace) {}

  private final Map<String, Long> records = new TreeMap<>();
  private final Map<String, LostProposal> proposals = new LinkedHashMap<>();
  private final List<JsonNode> adminEvents = new ArrayList<>();
  private final List<String> submissions = new ArrayList<>();
  private final List<Key> keys = new ArrayList<>();

  private Divergence() {}

  /** Stops all commits until an operator reconciles. Call it inside a transaction. */
  public static void declare(Connection transaction, Ranges seqs) throws SQLException {
    Jdbc.update(transaction, "UPDATE countersign_state.control SET diverged = true");
    AdminEvents.record(transaction, FOUND, "auditor", new Detail(seqs.size(), seqs.toString()));
  }

  /** The seqs of the lost events that an operator has acknowledged. */
  public static Ranges reconciled(Connection connection) throws SQLException {
    return seqs(connection, RECONCILED, "operator", 0);
  }

  /**
   * Lists the loss. Unless it is a dry run, it then records that, ends each of the proposals as
   * failed so that neither it nor a retry of its key can run again, and lets commits go on.
   */
  public static Loss reconcile(
      Connection connection, AuditLog log, TrustedKeys keys, String actor, boolean dryRun)
      throws SQLException {
    if (!Control.read(connection).diverged()) {
      requireCompared(connection);
      return new Loss(0, Map.of(), List.of(), List.of());
    }
    Ranges lost = outstanding(connection);
    Divergence found = new Divergence();
    Consumer<Flaw> strangers = flaw -> {};
    log.read(keys, event -> found.note(event, lost), strangers);
    if (found.records.values().stream().mapToLong(count -> count).sum() != lost.size()) {
      throw Failure.refused(
          "The log does not have all the events that the auditor found lost. Run `countersign audit verify`.");
    }
    if (!dryRun) {
      Jdbc.transaction(connection, transaction -> found.close(transaction, lost, actor));
    }
    return new Loss(
        lost.size(), found.records, List.copyOf(found.proposals.values()), found.adminEvents);
  }

  /** Whether this may be a restored copy, which the auditor has yet to compare with the log. */
  public static boolean isUncompared(Connection connection) throws SQLException {
    String query =
        "SELECT 1 FROM countersign_state.control WHERE compared_in <> countersign_state.incarnation()";
    return Jdbc.first(connection, query, row -> 1).isPresent();
  }

  private static void requireCompared(Connection connection) throws SQLException {
    if (isUncompared(connection)) {
      throw Failure.refused(
          "The auditor has not compared the log with this database since PostgreSQL started."
              + " Start `countersign serve`, which commits nothing until it has, and run this again.");
    }
  }

  private static Ranges outstanding(Connection connection) throws SQLException {
    long last =
        Jdbc.first(
                connection,
                "SELECT coalesce(max(record_id), 0) FROM countersign.admin_event WHERE action = ? AND recorded_by LIKE '%operator'",
                row -> row.getLong(1),
                RECONCILED)
            .orElseThrow();
    return seqs(connection, FOUND, "auditor", last);
  }

  private static Ranges seqs(Connection connection, String action, String login, long after)
      throws SQLException {
    Ranges seqs = new Ranges();
    Jdbc.query(
            connection,
            "SELECT detail ->> 'seqs' FROM countersign.admin_event WHERE action = ? AND recorded_by LIKE ? AND record_id > ?",
            row -> Ranges.parse(row.getString(1)),
            action,
            "%" + login,
            after)
        .forEach(seqs::addAll);
    return seqs;
  }

  private void note(Event event, Ranges lost) {
    if (!lost.contains(event.seq())) {
      return;
    }
    records.merge(event.type(), 1L, Long::sum);
    String id = event.proposalId();
    if (event.isExpired()) {
      return;
    }
    if (event.is(RecordType.ADMIN_EVENT)) {
      adminEvents.add(event.fields());
    } else if (id != null && event.is(RecordType.PROPOSAL)) {
      submissions.add(submission(event));
      noteKey(id, event.fields());
      proposals.putIfAbsent(id, new LostProposal(id, event.seq(), null, 0));
      // The job's position went back too, so it would run this batch's rows again.
      String job = event.fields().at("/job/job").textValue();
      if (job != null) {
        proposals.putIfAbsent(job, new LostProposal(job, event.seq(), null, 0));
      }
    } else if (id != null && event.is(RecordType.OUTCOME)) {
      JsonNode outcome = event.fields();
      long rows = outcome.path("effect").path("rows").asLong();
      proposals.put(id, new LostProposal(id, event.seq(), outcome.path("state").asText(), rows));
    }
  }

  /** An erased proposal comes back without its statements. */
  private static String submission(Event proposal) {
    return proposal.erased() == null
        ? Objects.requireNonNull(proposal.record())
        : Json.write(
            ((ObjectNode) proposal.fields()).set("statements", Json.MAPPER.createArrayNode()));
  }

  private void noteKey(String id, JsonNode proposal) {
    if (proposal.hasNonNull("idempotency_key")) {
      keys.add(
          new Key(
              id,
              proposal.path("idempotency_key").asText(),
              proposal.path("agent").asText(),
              proposal.path("tenant").textValue(),
              proposal.path("workspace").textValue()));
    }
  }

  private int close(Connection transaction, Ranges lost, String actor) throws SQLException {
    Control.excludeCommits(transaction);
    if (!outstanding(transaction).toString().equals(lost.toString())) {
      throw Failure.refused("The loss changed while it was being read. Run this again.");
    }
    for (String submission : submissions) {
      Jdbc.update(transaction, "SELECT countersign_state.restore_lost(?::json)", submission);
    }
    for (LostProposal proposal : proposals.values()) {
      closeLost(transaction, proposal.id(), proposal);
    }
    // Every lost key is taken by now, so no further retry can become a proposal of its own.
    for (Key key : keys) {
      for (String retry : openWith(transaction, key)) {
        closeLost(transaction, retry, Objects.requireNonNull(proposals.get(key.proposal())));
      }
    }
    AdminEvents.record(transaction, RECONCILED, actor, new Detail(lost.size(), lost.toString()));
    return Jdbc.update(transaction, "UPDATE countersign_state.control SET diverged = false");
  }

  /** A retry that came between the restore and now found its key free, and got a new id. */
  private static List<String> openWith(Connection transaction, Key key) throws SQLException {
    return Jdbc.query(
        transaction,
        """
        SELECT p.id FROM countersign.proposal p JOIN countersign_state.progress g ON g.proposal_id = p.id
        WHERE p.idempotency_key = ? AND p.agent = ?
          AND coalesce(p.tenant, '') = coalesce(?, '') AND coalesce(p.workspace, '') = coalesce(?, '')
        """,
        row -> row.getString(1),
        key.key(),
        key.agent(),
        key.tenant(),
        key.workspace());
  }

  private static void closeLost(Connection transaction, String id, LostProposal logged)
      throws SQLException {
    Jdbc.update(
        transaction, "SELECT countersign_state.close_lost(?::uuid, ?)", id, logged.loggedState());
  }
}
