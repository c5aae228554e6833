package dev.countersign.model.effect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class NetEffectTest {
  private static final List<String> COLUMNS = List.of("id", "v");

  private static TableShape table(List<String> key) {
    return new TableShape(
        new QualifiedName("public", "t"),
        COLUMNS.stream()
            .map(
                name ->
                    new TableShape.Column(
                        name, "text", TableShape.Kind.TEXT, TableShape.Filling.STEADY))
            .toList(),
        key);
  }

  private static Row row(Object id, Object value) {
    return new Row(COLUMNS, new String[] {id.toString(), value.toString()});
  }

  @Property(tries = 500, seed = "7")
  void theNetEffectTurnsTheFirstStateIntoTheLastInWhateverOrderItWasCaptured(
      @ForAll long seed, @ForAll boolean keyed) {
    Random random = new Random(seed);
    List<Row> first = List.of(row(0, 0), row(1, 0), row(keyed ? 2 : 1, 0));
    List<Row> last = new ArrayList<>(first);
    List<Row[]> writes = new ArrayList<>();
    for (int step = 0; step < 12; step++) {
      Row before =
          last.isEmpty() || random.nextInt(4) == 0
              ? null
              : last.remove(random.nextInt(last.size()));
      Row candidate = row(random.nextInt(4), random.nextInt(2));
      boolean taken =
          keyed && last.stream().anyMatch(other -> other.get("id").equals(candidate.get("id")));
      Row after = taken || random.nextInt(5) == 0 ? null : candidate;
      if (after != null) {
        last.add(after);
      }
      writes.add(new Row[] {before, after});
    }
    Collections.shuffle(writes, random);
    NetEffect net = new NetEffect();
    TableShape table = table(keyed ? List.of("id") : List.of());
    writes.forEach(write -> net.add(table, write[0], write[1], false));
    List<Change> changes = net.build(Set.of()).changes();

    List<Row> replayed = new ArrayList<>(first);
    changes.stream()
        .filter(change -> change.before() != null)
        .forEach(change -> assertThat(replayed.remove(change.before())).isTrue());
    changes.stream()
        .filter(change -> change.after() != null)
        .forEach(change -> replayed.add(change.after()));
    assertThat(replayed).containsExactlyInAnyOrderElementsOf(last);
    assertThat(changes).allSatisfy(change -> assertThat(change.changed()).isNotEmpty());
  }

  @Example
  void aTriggersUpdateOfItsOwnRowJoinsTheStatementsAndIsMarked() {
    TableShape table = table(List.of("id"));
    NetEffect net = new NetEffect();
    net.add(table, row(2, "a"), row(2, "b"), true);
    net.add(table, row(1, "a"), row(2, "a"), false);
    assertThat(net.build(Set.of(table.name())).changes())
        .containsExactly(
            new Change(
                table.name(),
                Operation.UPDATE,
                row(1, "a").project(List.of("id")),
                row(1, "a"),
                row(2, "b"),
                COLUMNS,
                List.of(),
                false,
                false,
                List.of("v")));
  }
}
