package dev.countersign.undo;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.Refusal;
import dev.countersign.model.Reversibility;
import dev.countersign.model.RunLimits;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.policy.Rules;
import dev.countersign.model.policy.Ruling;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.sandbox.EffectValidator;
import dev.countersign.sandbox.Sandbox;
import dev.countersign.sandbox.SandboxTask;
import dev.countersign.store.Database;
import dev.countersign.undo.plan.Original;
import dev.countersign.undo.plan.PlanComparison;
import dev.countersign.undo.plan.UndoPlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out whether a proposal could be undone, by running it and rehearsing its undo. */
public final class UndoForecast {
  private static final Logger LOG = LoggerFactory.getLogger(UndoForecast.class);

  private final EffectValidator validator;
  private final Database sandboxPool;

  public UndoForecast(EffectValidator validator, Database sandboxPool) {
    this.sandboxPool = sandboxPool;
    this.validator = validator;
  }

  /** One task's forecast. It rehearses when it is first asked, and only then. */
  public final class Lazy {
    private final SandboxTask task;
    private final RunLimits sizes;
    private @Nullable Reversibility found;

    private Lazy(SandboxTask task, RunLimits sizes) {
      this.task = task;
      this.sizes = sizes;
    }

    public Reversibility get() throws SQLException {
      if (found == null) {
        found = of(task, sizes);
      }
      return found;
    }

    /** Makes a decision that may ask for the forecast. None stands if the database was lost. */
    public <T> T informing(Function<Rules.Forecast, T> decision) throws SQLException {
      List<SQLException> outages = new ArrayList<>();
      T decided =
          decision.apply(
              () -> {
                try {
                  return Optional.of(get().verdict());
                } catch (SQLException outage) {
                  outages.add(outage);
                  return Optional.empty();
                }
              });
      if (!outages.isEmpty()) {
        throw outages.get(0);
      }
      return decided;
    }
  }

  public Lazy lazily(SandboxTask task, RunLimits sizes) {
    return new Lazy(task, sizes);
  }

  /**
   * Runs the task in a transaction that cannot commit. An outage is thrown, since it says nothing
   * of the task. Whatever else fails, the verdict is no.
   */
  private Reversibility of(SandboxTask task, RunLimits sizes) throws SQLException {
    if (task.isDdl()) {
      return schemaChange();
    }
    try {
      return sandboxPool.call(
          connection -> {
            boolean clean = false;
            try {
              connection.setAutoCommit(false);
              Effect effect =
                  validator.inspect(task, Sandbox.runDoomed(connection, task, sizes)).effect();
              Reversibility found = rehearse(connection, task, effect, sizes);
              connection.rollback();
              connection.setAutoCommit(true);
              Sandbox.reset(connection);
              clean = true;
              return found;
            } finally {
              if (!clean) {
                sandboxPool.discard(connection);
              }
            }
          });
    } catch (SQLException | RuntimeException failure) {
      if (failure instanceof SQLException outage && Database.isOutage(outage)) {
        throw outage;
      }
      return unknown(failure);
    }
  }

  /** The same for a task that has just had this effect in the caller's transaction. */
  public Reversibility after(
      SandboxTask task, Effect effect, Connection transaction, RunLimits sizes) {
    try {
      return task.isDdl() ? schemaChange() : rehearse(transaction, task, effect, sizes);
    } catch (SQLException | RuntimeException failure) {
      return unknown(failure);
    }
  }

  private Reversibility rehearse(
      Connection transaction, SandboxTask task, Effect effect, RunLimits sizes)
      throws SQLException {
    Original original =
        new Original(effect.changes(), task.authorship().assignments().keySet(), Map.of());
    Savepoint start = transaction.setSavepoint();
    try {
      UndoPlan plan =
          new SandboxRehearsal(
                  transaction, validator, task, List.of(original), UndoOptions.DEFAULT, sizes)
              .plan();
      return judge(plan, task.view());
    } catch (Refusal refusal) {
      return Reversibility.no(refusal.problem().message());
    } finally {
      transaction.rollback(start);
      transaction.releaseSavepoint(start);
    }
  }

  private static Reversibility judge(UndoPlan plan, AgentView view) {
    PlanComparison rehearsed = plan.rehearsed();
    if (!rehearsed.conflicts().isEmpty()) {
      return new Reversibility(Reversibility.Verdict.NO, counted(rehearsed.conflicts()));
    }
    Rules.Forecast redo = () -> Optional.of(Reversibility.Verdict.EXACT);
    if (Rules.decide(view.agent().rules(), plan.effect(), view.catalog()::lineOf, redo)
        instanceof Ruling.Deny deny) {
      return Reversibility.no("The policy would refuse the undo. " + deny.problem().message());
    }
    List<Reversibility.Item> losses = rehearsed.leftovers().losses();
    if (!rehearsed.restoresAnything()) {
      return new Reversibility(Reversibility.Verdict.NO, losses);
    }
    return new Reversibility(
        losses.isEmpty() ? Reversibility.Verdict.EXACT : Reversibility.Verdict.PARTLY, losses);
  }

  private static List<Reversibility.Item> counted(List<UndoConflict> conflicts) {
    Map<Reversibility.Item, Integer> rows = new LinkedHashMap<>();
    for (UndoConflict each : conflicts) {
      rows.merge(
          new Reversibility.Item(each.table(), each.columns(), 0, each.reason()), 1, Integer::sum);
    }
    List<Reversibility.Item> items = new ArrayList<>();
    rows.forEach(
        (item, count) ->
            items.add(new Reversibility.Item(item.table(), item.columns(), count, item.reason())));
    return items;
  }

  private static Reversibility schemaChange() {
    return Reversibility.no(UndoRefusals.schemaChange().problem().message());
  }

  private static Reversibility unknown(Exception failure) {
    if (failure instanceof RunLimits.NeedsMemory more) {
      throw more;
    }
    if (failure instanceof Refusal refusal) {
      return Reversibility.no(
          "The undo could not be rehearsed: " + refusal.problem().reason() + ".");
    }
    // The message could quote a row.
    LOG.warn(
        "An undo could not be rehearsed: {} at {}",
        failure instanceof SQLException sql ? sql.getSQLState() : failure.getClass().getName(),
        failure.getStackTrace()[0]);
    return Reversibility.no("The undo could not be rehearsed.");
  }
}
