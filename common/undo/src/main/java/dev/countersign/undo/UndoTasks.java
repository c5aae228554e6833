package dev.countersign.undo;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.ColumnName;
import dev.countersign.model.Limits;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.effect.Change;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.store.Database;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Changes;
import dev.countersign.store.records.ErasedChanges;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.UndoLineage;
import dev.countersign.undo.plan.Original;
import dev.countersign.undo.plan.UndoPlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Builds an undo's job from the recorded rows. The verifier and the executor each do so. */
public final class UndoTasks {
  private static final Duration TIME_FOR_A_ROW = Duration.ofMillis(2);
  private static final int PAGE = 10_000;

  /** Records name the column beside each value, which the limit on an effect does not count. */
  private static final long MOST_RECORDED_BYTES = 4L * Limits.EFFECT_BYTES;

  private UndoTasks() {}

  /** Throws a {@link Refusal} if it is already clear that the undo cannot be made. */
  public static SandboxTask prepare(
      Database records, Submission undo, Policy policy, AgentView view) throws SQLException {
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
    List<SandboxTask.Step> steps =
        plan.statements().stream()
            .map(writes -> new SandboxTask.Step(UndoSql.of(writes, view), false, null, null))
            .toList();
    return new SandboxTask(
        undo.agent(),
        view,
        policy,
        limits,
        steps,
        plan.authorship(),
        new PlannedUndo(undo, plan, view));
  }

  private static UndoPlan plan(Connection connection, Submission undo, AgentView view)
      throws SQLException {
    List<Proposal> originals = originals(connection, undo);
    ErasedChanges.refuseUndo(connection, originals);
    PlannedUndo.requireNotUndone(connection, undo.undoes());
    Map<UUID, List<Change>> committed = committed(connection, undo.undoes());
    Set<QualifiedName> tables =
        committed.values().stream()
            .flatMap(List::stream)
            .map(Change::table)
            .collect(Collectors.toSet());
    Map<String, Optional<CheckedStatement>> checked = new HashMap<>();
    statements(connection, originals).forEach(sql -> checked.put(sql, check(sql, view)));
    RedirectingTriggers diversions = RedirectingTriggers.read(connection, view.catalog());
    Map<UUID, Proposal> byId =
        originals.stream().collect(Collectors.toMap(Proposal::id, each -> each));
    List<Original> oldestFirst = new ArrayList<>();
    committed.forEach(
        (id, changes) ->
            oldestFirst.add(
                original(Objects.requireNonNull(byId.get(id)), changes, checked, diversions)));
    return new UndoPlan(
        oldestFirst,
        UndoTables.read(
            connection, tables, view, assigned(checked.values(), tables, view), diversions));
  }

  /** Empty if the guard no longer passes the statement. */
  private static Optional<CheckedStatement> check(String sql, AgentView view) {
    try {
      return Optional.of(Guard.check(sql, Purpose.WRITE, view));
    } catch (Refusal refusal) {
      return Optional.empty();
    }
  }

  /** A statement that can no longer be read may have met any diversion. */
  private static Original original(
      Proposal proposal,
      List<Change> changes,
      Map<String, Optional<CheckedStatement>> checked,
      RedirectingTriggers diversions) {
    Set<QualifiedName> met = new HashSet<>();
    boolean unread = false;
    for (Statement statement : proposal.submission().statements()) {
      Optional<CheckedStatement> read = checked.getOrDefault(statement.sql(), Optional.empty());
      read.map(each -> diversions.metBy(each, changes)).ifPresent(met::addAll);
      unread |= read.isEmpty();
    }
    return new Original(
        changes, !met.isEmpty() || (unread && diversions.any()), diversions.behind(met));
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
  private static Map<UUID, List<Change>> committed(Connection connection, List<UUID> ids)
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
    List<UUID> newestFirst = UndoLineage.newestFirst(connection, ids);
    Map<UUID, List<Change>> committed = new LinkedHashMap<>();
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      List<Change> changes = new ArrayList<>();
      for (int from = 0; changes.size() == from; from += PAGE) {
        changes.addAll(Changes.committed(connection, newestFirst.get(i), from, PAGE));
      }
      committed.put(newestFirst.get(i), changes);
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
      Collection<Optional<CheckedStatement>> statements,
      Collection<QualifiedName> tables,
      AgentView view) {
    Set<ColumnName> assigned = new HashSet<>();
    statements.stream()
        .flatMap(Optional::stream)
        .forEach(each -> assigned.addAll(each.authorship().assignments().keySet()));
    if (statements.stream().anyMatch(Optional::isEmpty)) {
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
