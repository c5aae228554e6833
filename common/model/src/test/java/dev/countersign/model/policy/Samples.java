package dev.countersign.model.policy;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.effect.TableShape.Kind;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Two tables, and ways to change them. */
public final class Samples {
  static final QualifiedName REFUND = QualifiedName.parse("public.refund");
  static final QualifiedName HISTORY = QualifiedName.parse("public.history");
  static final Map<QualifiedName, TableShape> SHAPES =
      Map.of(
          REFUND,
          new TableShape(
              REFUND,
              List.of(column("amount", Kind.DECIMAL), column("note", Kind.TEXT)),
              List.of()),
          HISTORY,
          new TableShape(HISTORY, List.of(column("what", Kind.TEXT)), List.of()));

  private Samples() {}

  static TableShape.Column column(String name, Kind kind) {
    return new TableShape.Column(
        name, kind == Kind.TEXT ? "text" : "any", kind, TableShape.Filling.STEADY);
  }

  public static Change refund(String amount) {
    return change(
        REFUND,
        null,
        new Row(List.of("amount", "note"), new String[] {amount, "x"}),
        List.of("amount", "note"));
  }

  public static Change edit(String... changed) {
    Row row = refund("1").row();
    return change(REFUND, row, row, List.of(changed));
  }

  public static Change history() {
    return change(HISTORY, new Row(List.of("what"), new String[] {"x"}), null, List.of("what"));
  }

  public static Change change(QualifiedName table, Row before, Row after, List<String> changed) {
    Operation operation =
        before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
    return new Change(
        table,
        operation,
        null,
        before,
        after,
        changed,
        List.of(),
        table.equals(HISTORY),
        false,
        List.of());
  }

  public static Effect effect(Change... changes) {
    return new Effect(List.of(changes), SHAPES);
  }

  public static AgentPolicy agent(Rule... rules) {
    return new AgentPolicy(
        "bot",
        "bot",
        Profile.CONTROLLED_DML,
        List.of("public"),
        Set.of(),
        Set.of(),
        Map.of(),
        true,
        false,
        false,
        true,
        true,
        false,
        AgentLimits.DEFAULTS,
        Duration.ofHours(1),
        Arrays.asList(rules),
        Map.of(),
        Set.of(),
        0);
  }
}
