package dev.countersign.sandbox;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.errors.DatabaseError;
import dev.countersign.model.Limits;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.binding.Observation;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.LargeRows;
import dev.countersign.model.effect.NetEffect;
import dev.countersign.model.effect.RecordText;
import dev.countersign.model.effect.SchemaChange;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.proposal.StatementResult;
import dev.countersign.sandbox.catalog.Catalogs;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Checks what a run did, whatever its SQL said. The dry run and the commit face the same checks.
 */
public final class EffectValidator {
  /** JSON repeats each column's name, and writes a control character as six bytes. */
  private static final long EFFECT_JSON_BYTES = 2L * Limits.EFFECT_BYTES;

  /** How to read one table's images as rows of its root table. */
  private record Layout(
      TableShape root, List<String> columns, List<String> rootColumns, boolean sameOrder) {
    @Nullable Row read(byte @Nullable [] image) {
      if (image == null) {
        return null;
      }
      @Nullable String[] values =
          RecordText.parse(new String(image, StandardCharsets.UTF_8), columns.size());
      return sameOrder
          ? new Row(rootColumns, values)
          : new Row(columns, values).project(rootColumns);
    }
  }

  private final Catalogs catalogs;

  public EffectValidator(Catalogs catalogs) {
    this.catalogs = catalogs;
  }

  /** Throws a {@link Refusal} for an error, a limit, or a write that is unseen or out of bounds. */
  public Measurement inspect(SandboxTask task, SandboxResult findings) throws SQLException {
    if (wasStoppedEarly(findings.report().error())) {
      throw tooManyRows("far more than", task);
    }
    List<StatementResult> results =
        Objects.requireNonNull(findings.report().orRefuse(task).results()).stream()
            .map(StatementReport.Result::toStatementResult)
            .toList();
    SchemaChange schemaChange = task.isDdl() ? Ddl.measure(task, results, findings) : null;
    if (schemaChange != null) {
      results = List.of(new StatementResult(0, null));
    }
    AgentView view = viewKnowing(task, findings);
    checkWatched(findings, view);
    checkRowCounts(task, results);
    if (findings.excess != null) {
      throw switch (findings.excess) {
        case ROWS -> tooManyRows("far more than", task);
        case BYTES -> effectTooLarge("add up to more than 64 MiB");
        case MEMORY -> effectTooLarge("need more memory than Countersign's heap can spare");
        case DRAWS ->
            new Refusal(
                Reason.NONDETERMINISTIC_EFFECT,
                "The statements draw more random values than an approval can keep.",
                "Choose the rows with a query first, and pass their keys as a parameter.");
      };
    }
    List<Change> rewritten = task.undo() == null ? List.of() : rewritten(findings, view);
    Effect effect = netEffect(task, findings, view);
    for (Change change : effect.changes()) {
      if (LargeRows.fit(change, findings.sizes.rowBytes()).isEmpty()) {
        throw rowTooLarge(findings);
      }

      TenantIsolation.check(change, effect.shape(change.table()), task.agent(), view);
    }
    if (task.undo() != null) {
      boolean crossed = findings.report().activity().crossedTenants(view);
      task.undo().check(new UndoChecks.Measured(effect, rewritten, results, crossed));
      results = List.of();
    }
    SecretExposure.refuse(task.secrets(), effect, view);
    if (effect.rows() > task.limits().maxRows()) {
      throw tooManyRows(String.format(Locale.ROOT, "%,d rows, more than", effect.rows()), task);
    }
    if (effect.rows() == 0 && !task.isDdl() && task.undo() == null) {
      throw new Refusal(
          Reason.NO_EFFECT,
          "The statements change no row.",
          "Check with a query that the WHERE clause finds the rows, and that they do not already have these values.");
    }
    return new Measurement(
        new Observation(effect, findings.session()),
        SecretExposure.mask(task.secrets(), results),
        schemaChange,
        findings.draws,
        findings.sizes.rowBytes());
  }

  /** The job's view, or a newer one if a table that it wrote has changed since. */
  private AgentView viewKnowing(SandboxTask task, SandboxResult findings) throws SQLException {
    if (findings.tables.values().stream()
        .allMatch(table -> isCurrent(table, task.view().catalog()))) {
      return task.view();
    }
    catalogs.refresh();
    return catalogs.view(task.view().agent(), task.policy());
  }

  /** Whether this is the error that {@code countersign.count_write} raises. */
  private static boolean wasStoppedEarly(@Nullable DatabaseError error) {
    return error != null
        && "countersign_state".equals(error.schema())
        && "write_allowance".equals(error.table());
  }

  private static boolean isCurrent(SandboxResult.Table table, Catalog catalog) {
    return catalog
        .relation(table.oid())
        .filter(
            relation ->
                catalog
                    .relation(relation.root())
                    .map(root -> root.oid() == table.root())
                    .orElse(false))
        .map(
            relation ->
                relation.attributes().stream()
                    .map(Relation.Attribute::name)
                    .toList()
                    .equals(table.columns()))
        .orElse(false);
  }

  private static void checkWatched(SandboxResult findings, AgentView view) {
    for (SandboxResult.Table table : findings.tables.values()) {
      if (table.fault() != null) {
        String name =
            view.catalog()
                .relation(table.oid())
                .map(relation -> describe(relation.name(), view))
                .orElse("a table that you cannot see");
        throw switch (table.fault()) {
          case UNWATCHED ->
              new Refusal(
                  Reason.UNWATCHED_TABLE,
                  "The statements write to " + name + ", whose changes Countersign cannot record.",
                  "Ask the operator to run `countersign sync`. A foreign table or a materialized view can never be written.");
          case DEFERS ->
              new Refusal(
                  Reason.UNAVAILABLE,
                  "A write to " + name + " cannot share a transaction.",
                  "It is run again by itself.");
          case ALTERED ->
              new Refusal(
                  Reason.UNWATCHED_TABLE,
                  "A function or trigger truncates, alters or exclusively locks "
                      + name
                      + ", which Countersign cannot record.",
                  "Change the rows with INSERT, UPDATE or DELETE alone.");
        };
      }
    }
  }

  /** A table's name, if the agent may know it. */
  public static String describe(QualifiedName table, AgentView view) {
    return view.canSee(table) ? table.toString() : "a table that you cannot see";
  }

  private static void checkRowCounts(SandboxTask task, List<StatementResult> results) {
    for (int i = 0; i < task.steps().size(); i++) {
      Long expected = task.steps().get(i).expectRows();
      long actual = results.get(i).rowCount();
      // A reviewer may take rows away from those that the agent expected, but never add one.
      if (expected != null && (task.edits().narrow() ? actual > expected : actual != expected)) {
        throw new Refusal(
            Problem.of(
                    Reason.UNEXPECTED_ROW_COUNT,
                    "The statement affects "
                        + actual
                        + " row(s), and expect_rows is "
                        + expected
                        + ".",
                    "Look at the rows with a query, then correct the WHERE clause or expect_rows.")
                .inStatement(i + 1));
      }
    }
  }

  private static Effect netEffect(SandboxTask task, SandboxResult findings, AgentView view) {
    Map<Long, Layout> layouts = new HashMap<>();
    NetEffect net = new NetEffect();
    long jsonBytes = 0;
    while (!findings.captures.isEmpty()) {
      SandboxResult.Capture capture = findings.captures.remove();
      Layout layout =
          layouts.computeIfAbsent(
              capture.table(),
              oid -> layout(Objects.requireNonNull(findings.tables.get(oid)), view));
      Row before = layout.read(capture.before());
      Row after = layout.read(capture.after());
      jsonBytes += jsonBytes(before) + jsonBytes(after);
      if (jsonBytes > EFFECT_JSON_BYTES) {
        throw effectTooLarge("add up to more than 128 MiB as JSON");
      }
      net.add(layout.root(), before, after, capture.depth() > 1);
    }
    return net.build(task.authorship().targets());
  }

  /** The updates that changed nothing. */
  private static List<Change> rewritten(SandboxResult findings, AgentView view) {
    Map<Long, Layout> layouts = new HashMap<>();
    List<Change> rewritten = new ArrayList<>();
    for (SandboxResult.Capture capture : findings.captures) {
      if (Arrays.equals(capture.before(), capture.after())) {
        Layout layout =
            layouts.computeIfAbsent(
                capture.table(),
                oid -> layout(Objects.requireNonNull(findings.tables.get(oid)), view));
        rewritten.add(
            Change.none(layout.root(), Objects.requireNonNull(layout.read(capture.before()))));
      }
    }
    return rewritten;
  }

  private static Layout layout(SandboxResult.Table table, AgentView view) {
    Catalog catalog = view.catalog();
    if (!isCurrent(table, catalog)) {
      throw new IllegalStateException("a table was altered while its changes were being read");
    }
    Relation written = catalog.relation(table.oid()).orElseThrow();
    if (view.isDenied(written.name())) {
      throw new Refusal(
          Reason.DENIED_RELATION,
          "The change reaches a table that is denied to this agent, through a cascade, trigger or function.",
          "Leave the rows that it depends on alone, or ask a person to make this change.");
    }
    TableShape root = catalog.relation(written.root()).orElseThrow().shape();
    List<String> rootColumns = root.columns().stream().map(TableShape.Column::name).toList();
    return new Layout(root, table.columns(), rootColumns, rootColumns.equals(table.columns()));
  }

  private static Refusal tooManyRows(String howMany, SandboxTask task) {
    return new Refusal(
        Reason.ROW_LIMIT_EXCEEDED,
        String.format(
            Locale.ROOT,
            "With its cascades and triggers, the change affects %s the limit of %,d rows.",
            howMany,
            task.limits().maxRows()),
        task.view().agent().maxJobRows() > 0
            ? "Narrow the WHERE clause, or send one UPDATE or DELETE as a job, which commits in batches: POST /v1/jobs, or the tool start_job."
            : "Narrow the WHERE clause, or split the change into several proposals.");
  }

  private static long jsonBytes(@Nullable Row row) {
    return row == null ? 0 : row.jsonBytes();
  }

  private static Refusal effectTooLarge(String how) {
    return new Refusal(
        Reason.ROW_LIMIT_EXCEEDED,
        "The changed rows " + how + ".",
        "Split the change into smaller proposals.");
  }

  private static Refusal rowTooLarge(SandboxResult findings) {
    return new Refusal(
        Reason.ROW_TOO_LARGE,
        "A change is larger than %s, so it cannot be recorded. An insert or a delete counts with its whole row."
            .formatted(Limits.describe(findings.sizes.rowBytes())),
        "Ask a person to make this change.");
  }
}
