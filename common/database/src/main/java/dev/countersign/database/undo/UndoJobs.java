package dev.countersign.database.undo;

import dev.countersign.database.Database;
import dev.countersign.database.Jdbc;
import dev.countersign.database.records.Changes;
import dev.countersign.database.records.Proposals;
import dev.countersign.database.sandbox.Job;
import dev.countersign.guard.AgentView;
import dev.countersign.guard.Guard;
import dev.countersign.guard.Purpose;
import dev.countersign.guard.Relation;
import dev.countersign.rules.ColumnName;
import dev.countersign.rules.Limits;
import dev.countersign.rules.QualifiedName;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.effect.Change;
import dev.countersign.rules.policy.AgentLimits;
import dev.countersign.rules.policy.Policy;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.rules.proposal.State;
import dev.countersign.rules.proposal.Statement;
import dev.countersign.rules.proposal.Submission;
import dev.countersign.rules.undo.UndoPlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Builds an undo's job from the recorded rows. The verifier and the executor each do so. */
public final class UndoJobs {
  private static final Duration TIME_FOR_A_ROW = Duration.ofMillis(2);
  private static final int PAGE = 10_000;

  /** Records name the column beside each value, which the limit on an effect does not count. */
  private static final long MOST_RECORDED_BYTES = 4L * Limits.EFFECT_BYTES;

  private UndoJobs() {}

  /** Throws a {@link Refusal} if it is already clear that the undo cannot be made. */
  public static Job prepare(Database records, Submission undo, Policy policy, AgentView view)
      throws SQLException {
    UndoPlan plan = records.call(connection -> plan(connection, undo, view));
    if (!plan.conflicts().isEmpty()) {
      throw UndoRefusals.of(plan.conflicts(), view);
    }
    if (plan.statements().isEmpty()) {
      throw UndoRefusals.nothingToDo();
    }
    AgentLimits usual = view.agent().limits();
    AgentLimits limits =
        new AgentLimits(
            Integer.MAX_VALUE,
            Double.MAX_VALUE,
            Long.MAX_VALUE,
            usual.maxResultRows(),
            usual.maxOpenProposals(),
            usual.statementTimeout().plus(TIME_FOR_A_ROW.multipliedBy(plan.rows())),
            usual.lockTimeout());
    List<Job.Step> steps =
        plan.statements().stream()
            .map(writes -> new Job.Step(UndoSql.of(writes, view), false, null, null))
            .toList();
    return new Job(
        undo.agent(), view, policy, limits, steps, plan.authorship(), new Undo(undo, plan, view));
  }

  private static UndoPlan plan(Connection connection, Submission undo, AgentView view)
      throws SQLException {
    List<Proposal> originals = originals(connection, undo);
    Undo.requireNotUndone(connection, undo.undoes());
    List<List<Change>> committed = committed(connection, undo.undoes());
    Set<QualifiedName> tables =
        committed.stream().flatMap(List::stream).map(Change::table).collect(Collectors.toSet());
    Set<ColumnName> assigned = assigned(statements(connection, originals), tables, view);
    return new UndoPlan(committed, UndoTables.read(connection, tables, view, assigned));
  }

  /** Takes no other service's word that these are the agent's own, and committed. */
  private static List<Proposal> originals(Connection connection, Submission undo)
      throws SQLException {
    List<Proposal> originals = Proposals.load(connection, undo.undoes());
    if (originals.size() != undo.undoes().size()
        || !originals.stream()
            .allMatch(each -> each.state() == State.COMMITTED && each.isVisibleTo(undo.agent()))) {
      throw new Refusal(
          Reason.UNDO_CONFLICT,
          "An undo can reverse only what its own agent committed, in the same tenant and workspace.",
          "Ask for the undo of a committed proposal.");
    }
    if (originals.stream().anyMatch(each -> each.effect().orElseThrow().rows() == 0)) {
      throw UndoRefusals.schemaChange();
    }
    return originals;
  }

  /** Each proposal's changes, in the order of their commits. */
  private static List<List<Change>> committed(Connection connection, List<UUID> ids)
      throws SQLException {
    long bytes =
        Jdbc.first(
                connection,
                "SELECT sum(coalesce(octet_length(old::text), 0) + coalesce(octet_length(new::text), 0))"
                    + " FROM countersign.row_change WHERE proposal_id = ANY (?::uuid[])",
                row -> row.getLong(1),
                ids)
            .orElseThrow();
    if (ids.size() > 1 && bytes > MOST_RECORDED_BYTES) {
      throw UndoRefusals.tooLarge();
    }
    List<UUID> newestFirst = Lineage.newestFirst(connection, ids);
    List<List<Change>> committed = new ArrayList<>();
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      List<Change> changes = new ArrayList<>();
      for (int from = 0; changes.size() == from; from += PAGE) {
        changes.addAll(Changes.committed(connection, newestFirst.get(i), from, PAGE));
      }
      committed.add(changes);
    }
    return committed;
  }

  /** The SQL of these proposals, and for those that are undos, of the proposals behind them. */
  private static Set<String> statements(Connection connection, List<Proposal> originals)
      throws SQLException {
    Set<String> statements = new HashSet<>();
    for (List<Proposal> proposals = originals; !proposals.isEmpty(); ) {
      Set<UUID> behind = new HashSet<>();
      for (Proposal proposal : proposals) {
        proposal.submission().statements().stream().map(Statement::sql).forEach(statements::add);
        behind.addAll(proposal.submission().undoes());
      }
      proposals = behind.isEmpty() ? List.of() : Proposals.load(connection, behind);
    }
    return statements;
  }

  /**
   * The columns that the statements assigned, as opposed to those that triggers may have. If the
   * guard no longer passes one, every column counts as assigned, which can only cause a conflict.
   */
  private static Set<ColumnName> assigned(
      Set<String> statements, Collection<QualifiedName> tables, AgentView view) {
    Set<ColumnName> assigned = new HashSet<>();
    try {
      for (String sql : statements) {
        assigned.addAll(
            Guard.shared().check(sql, Purpose.WRITE, view).authorship().assignments().keySet());
      }
    } catch (Refusal refusal) {
      for (QualifiedName table : tables) {
        view.catalog().relation(table).stream()
            .map(Relation::shape)
            .flatMap(shape -> shape.columns().stream())
            .forEach(column -> assigned.add(new ColumnName(table, column.name())));
      }
    }
    return assigned;
  }
}
