package dev.countersign.model.binding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Authorship;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Binding on made-up runs: orders with fresh keys, times and lines that refer to them. */
class EffectBinderTest {
  private static final QualifiedName ORDERS = QualifiedName.parse("public.orders");
  private static final QualifiedName LINES = QualifiedName.parse("public.line");
  private static final Map<QualifiedName, TableShape> SHAPES =
      Map.of(
          ORDERS,
          new TableShape(
              ORDERS,
              List.of(
                  column("id", TableShape.Kind.INTEGER, TableShape.Filling.VOLATILE_DEFAULT),
                  column("due", TableShape.Kind.TIME, TableShape.Filling.STEADY),
                  column("note", TableShape.Kind.TEXT, TableShape.Filling.STEADY)),
              List.of("id")),
          LINES,
          new TableShape(
              LINES,
              List.of(
                  column("order_id", TableShape.Kind.INTEGER, TableShape.Filling.STEADY),
                  column("sku", TableShape.Kind.TEXT, TableShape.Filling.STEADY)),
              List.of()));
  private static final Authorship AUTHORSHIP =
      new Authorship(
          SHAPES.keySet(),
          Map.of(
              new ColumnName(ORDERS, "due"), Authorship.Source.EXPRESSION,
              new ColumnName(ORDERS, "note"), Authorship.Source.EXPRESSION,
              new ColumnName(LINES, "order_id"), Authorship.Source.EXPRESSION,
              new ColumnName(LINES, "sku"), Authorship.Source.CONSTANT),
          false);
  private static final EffectBinder BINDER = new EffectBinder(AUTHORSHIP, Set.of(), false);

  /** What stays the same in every run of one proposal. */
  private record Order(String note, int dueInDays, int lines) {}

  private static TableShape.Column column(
      String name, TableShape.Kind kind, TableShape.Filling filling) {
    return new TableShape.Column(name, "any", kind, filling);
  }

  private static Change insert(QualifiedName table, String... values) {
    TableShape shape = SHAPES.get(table);
    List<String> columns = shape.columns().stream().map(TableShape.Column::name).toList();
    Row row = new Row(columns, values);
    Row key = shape.key().isEmpty() ? null : row.project(shape.key());
    return new Change(
        table, Operation.INSERT, key, null, row, columns, List.of(), false, false, List.of());
  }

  /** The {@code number}th run, with its own time, keys and order of rows. */
  private static Observation run(List<Order> orders, int number, Random random) {
    Instant now =
        Instant.parse("2030-01-01T00:00:00.000001Z")
            .plusSeconds(600L * number + random.nextInt(500));
    List<Change> changes = new ArrayList<>();
    int id = 1000 * (number + 1);
    for (Order order : orders) {
      String key = Integer.toString(id += 1 + random.nextInt(9));
      changes.add(
          insert(
              ORDERS, key, now.plus(Duration.ofDays(order.dueInDays())).toString(), order.note()));
      for (int line = 0; line < order.lines(); line++) {
        changes.add(insert(LINES, key, "sku of " + order.note()));
      }
    }
    Collections.shuffle(changes, random);
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, now);
    return new Observation(
        new Effect(changes, SHAPES),
        new SessionFacts(
            micros, micros + 900, 77 + number, 5, 6, "countersign_x", "10.0.0." + number));
  }

  private static List<Order> orders(Random random) {
    return IntStream.range(0, 1 + random.nextInt(5))
        .mapToObj(
            i -> new Order("note-" + (char) ('a' + i), random.nextInt(30), 1 + random.nextInt(3)))
        .toList();
  }

  private static Observation with(Observation run, List<Change> changes) {
    return new Observation(new Effect(changes, SHAPES), run.session());
  }

  @Test
  void aLaterRunOfTheSameProposalHasTheSameDigestAlsoOnceStored() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<Order> orders = orders(random);
      Observation previewed = run(orders, 1, random);
      EffectBinding binding = BINDER.ofTwoRuns(run(orders, 0, random), previewed);
      EffectBinding stored = Json.read(Json.write(binding), EffectBinding.class);

      assertThat(stored.digest(run(orders, 2, random)))
          .as(orders.toString())
          .isEqualTo(binding.digest(previewed));
    }
  }

  @Test
  void anyOtherCellOrRowChangesTheDigest() {
    Random random = new Random(2);
    for (int round = 0; round < 500; round++) {
      List<Order> orders = orders(random);
      Observation previewed = run(orders, 1, random);
      EffectBinding binding = BINDER.ofTwoRuns(run(orders, 0, random), previewed);
      Observation commit = run(orders, 2, random);
      List<Change> changes = new ArrayList<>(commit.effect().changes());
      Change victim = changes.remove(random.nextInt(changes.size()));
      String[] values = victim.row().toMap().values().toArray(String[]::new);
      int cell = random.nextInt(values.length + 2);
      if (cell < values.length) {
        values[cell] =
            values[cell].endsWith("Z")
                ? Instant.parse(values[cell]).plusSeconds(3600).toString()
                : "7";
        changes.add(insert(victim.table(), values));
      } else if (cell == values.length) {
        changes.addAll(List.of(victim, victim));
      }

      assertThat(binding.digest(with(commit, changes)))
          .as(changes.toString())
          .isNotEqualTo(binding.digest(previewed));
    }
  }

  /** A run with one order, and a line that a trigger wrote with this text for the order's key. */
  private static Observation logged(int number, UnaryOperator<String> text) {
    Observation run = run(List.of(new Order("a", 1, 0)), number, new Random(number));
    Change order = run.effect().changes().get(0);
    Change line = insert(LINES, order.row().get("id"), text.apply(order.row().get("id")));
    return with(
        run,
        List.of(
            order,
            new Change(
                LINES,
                Operation.INSERT,
                null,
                null,
                line.row(),
                line.changed(),
                List.of(),
                true,
                true,
                List.of())));
  }

  @Test
  void aKeyInsideAPathIsAReference() {
    Observation previewed = logged(1, id -> "0." + id);
    EffectBinding binding = BINDER.ofTwoRuns(logged(0, id -> "0." + id), previewed);

    assertThat(binding.digest(previewed))
        .isEqualTo(binding.digest(logged(2, id -> "0." + id)))
        .isNotEqualTo(binding.digest(logged(2, id -> "7." + id)));
  }

  @Test
  void aTriggerMayLogTheAddressOfWhicheverServiceRunsIt() {
    Observation previewed = logged(1, id -> "10.0.0.1");
    EffectBinding binding = BINDER.ofTwoRuns(logged(1, id -> "10.0.0.1"), previewed);
    Change approved = previewed.effect().changes().get(1);
    Observation commit = run(List.of(), 2, new Random(2));
    List<Change> fromThere = List.of(logged(1, id -> "10.0.0.2").effect().changes().get(1));

    assertThat(binding.digest(List.of(approved), previewed.session()))
        .isEqualTo(binding.digest(fromThere, commit.session()))
        .isNotEqualTo(binding.digest(List.of(approved), commit.session()));
  }

  @Test
  void aValueThatNothingExplainsIsNamed() {
    Random random = new Random(3);
    Observation first = run(List.of(new Order("x8f", 1, 0)), 0, random);
    Observation second = run(List.of(new Order("q3k", 1, 0)), 1, random);

    assertThat(RunDifferences.disagreements(BINDER.ofTwoRuns(first, second), first, second))
        .containsExactly(new ColumnName(ORDERS, "note"));
  }

  @Test
  void drawsCoverARunThatNeededNoMore() {
    Draws handed = new Draws(Map.of("1.0", List.of("a", "b")));

    assertThat(handed.cover(new Draws(Map.of("1.0", List.of("a"))))).isTrue();
    assertThat(handed.cover(new Draws(Map.of("1.0", List.of("a", "b", "c"))))).isFalse();
    assertThat(handed.cover(new Draws(Map.of("1.1", List.of("a"))))).isFalse();
  }
}
