package dev.countersign.undo.plan;

import static dev.countersign.undo.plan.MemoryDatabase.MEMBER;
import static dev.countersign.undo.plan.MemoryDatabase.TALLY;
import static dev.countersign.undo.plan.MemoryDatabase.TEAM;
import static dev.countersign.undo.plan.MemoryDatabase.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.countersign.model.Json;
import dev.countersign.model.Reversibility;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.proposal.UndoOptions;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Plans undos against tables in memory. */
class UndoPlannerTest {
  private static final UndoOptions REST =
      new UndoOptions(UndoOptions.Triggers.ON, UndoOptions.Conflicts.SKIP);

  private MemoryDatabase db = filled();

  /** Teams 1 to 3, with the codes 10, 20 and 30 and one member each. */
  private static MemoryDatabase filled() {
    MemoryDatabase db = new MemoryDatabase();
    for (int id = 1; id <= 3; id++) {
      db.insert(TEAM, id, 10 * id, 0, 0, 0);
      db.insert(MEMBER, id, id, 5);
      db.insert(TALLY, id % 2, 1);
    }
    return db;
  }

  private UndoPlan plan(UndoOptions options, Original... originals) throws SQLException {
    return UndoPlanner.plan(List.of(originals), db::table, options, db);
  }

  /** Plans and commits an undo, which must have no conflict. */
  private PlanComparison undo(UndoOptions options, Original... originals) throws SQLException {
    UndoPlan plan = plan(options, originals);
    assertThat(plan.rehearsed().conflicts()).isEmpty();
    PlanComparison committed = plan.judge().apply(db.apply(plan.script()));
    assertThat(committed.conflicts()).isEmpty();
    return committed;
  }

  private static List<String> losses(PlanComparison comparison) {
    return comparison.leftovers().losses().stream().map(Reversibility.Item::sentence).toList();
  }

  @Test
  void aChangeThatNoTriggerAnswersTakesOneRehearsal() throws SQLException {
    List<String> before = db.snapshot();
    assertThat(losses(undo(UndoOptions.DEFAULT, db.commit(() -> db.delete(TALLY, 1))))).isEmpty();
    assertThat(db.snapshot()).isEqualTo(before);
    assertThat(db.rehearsals).isEqualTo(1);
  }

  @Test
  void aStampIsNamedAndWrittenOnlyOnce() throws SQLException {
    Original done = db.commit(() -> db.update(TEAM, 1, "size", 9));
    assertThat(losses(undo(UndoOptions.DEFAULT, done)))
        .containsExactly(
            "public.team (version), 1 row: a trigger sets a new value, and not the old one.");
    assertThat(number(db.find(TEAM, 1).get(0), "version")).isEqualTo(3);
  }

  @Test
  void aTotalIsNotCountedTwiceWhenItsRowReturns() throws SQLException {
    List<String> before = db.snapshot();
    undo(UndoOptions.DEFAULT, db.commit(() -> db.delete(TEAM, 2)));
    assertThat(db.snapshot()).isEqualTo(before);
  }

  @Test
  void aTotalKeepsWhatOthersAddedEvenIfItEndsOnTheCommittedValue() throws SQLException {
    Original done = db.commit(() -> db.insert(MEMBER, 7, 1, 4));
    db.insert(MEMBER, 8, 1, 4);
    undo(UndoOptions.DEFAULT, done);
    assertThat(number(db.find(TEAM, 1).get(0), "total")).isEqualTo(9);
  }

  @Test
  void rowsThatTradedUniqueValuesTradeThemBack() throws SQLException {
    List<String> before = db.snapshot();
    undo(
        UndoOptions.DEFAULT,
        db.commit(
            () -> {
              db.update(TEAM, 1, "code", 0);
              db.update(TEAM, 2, "code", 10);
              db.update(TEAM, 1, "code", 20);
            }));
    assertThat(db.snapshot()).isEqualTo(before);
  }

  @Test
  void aLaterEditIsAConflictWithItsThreeValuesAndTheRestCanBeUndone() throws SQLException {
    Original done = db.commit(() -> List.of(1, 2).forEach(id -> db.update(TEAM, id, "size", 9)));
    db.update(TEAM, 1, "size", 4);
    assertThat(Json.write(plan(UndoOptions.DEFAULT, done).rehearsed().conflicts()))
        .isEqualTo(
            """
            [{"kind":"edited","table":"public.team","key":{"id":"1"},"columns":["size"],\
            "before":{"size":"0"},"committed":{"size":"9"},"now":{"size":"4"}}]""");

    assertThat(losses(undo(REST, done))).anyMatch(loss -> loss.contains("1 row: left as it is"));
    assertThat(Stream.of(1, 2).map(id -> number(db.find(TEAM, id).get(0), "size")))
        .containsExactly(4, 0);
  }

  @Test
  void aRowThatOthersHaveComeToReferToIsNotDeleted() throws SQLException {
    Original done = db.commit(() -> List.of(4, 5).forEach(id -> db.insert(TEAM, id, id, 0, 0, 0)));
    db.insert(MEMBER, 9, 4, 0);
    assertThat(plan(UndoOptions.DEFAULT, done).rehearsed().conflicts())
        .extracting(UndoConflict::kind, UndoConflict::table)
        .containsExactly(tuple(UndoConflict.Kind.DEPENDENT, MEMBER));
    undo(REST, done);
    assertThat(db.find(MEMBER, 9)).hasSize(1);
    assertThat(db.find(TEAM, 5)).isEmpty();
  }

  @Test
  void anEditAfterTheRehearsalIsAConflictAtTheCommit() throws SQLException {
    UndoPlan plan = plan(UndoOptions.DEFAULT, db.commit(() -> db.update(MEMBER, 1, "points", 6)));
    db.update(MEMBER, 1, "points", 7);
    assertThat(plan.judge().apply(db.apply(plan.script())).conflicts())
        .extracting(UndoConflict::kind)
        .containsExactly(UndoConflict.Kind.EDITED);
  }

  @Test
  void randomProposalsAreUndoneExactly() throws SQLException {
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed);
      db = filled();
      List<String> before = db.snapshot();
      Original[] proposals = proposals(random);
      UndoPlan plan = plan(UndoOptions.DEFAULT, proposals);
      assertThat(plan.rehearsed().conflicts()).as("seed " + seed).isEmpty();
      db.apply(plan.script());
      assertThat(db.snapshot()).as("seed " + seed).isEqualTo(before);
    }
  }

  @Test
  void anUndoOfTheRestKeepsLaterEditsAndTheTotals() throws SQLException {
    int skipping = 0;
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed);
      db = filled();
      Original[] proposals = proposals(random);
      int member = 1 + random.nextInt(4);
      db.update(MEMBER, member, "points", 100);
      boolean edited = !db.find(MEMBER, member).isEmpty();
      // A team that is put back gets its recorded total, whatever its members hold by now.
      Set<String> standing = new HashSet<>(Set.of("1", "2", "3"));
      Stream.of(proposals)
          .flatMap(proposal -> proposal.changes().stream())
          .filter(change -> change.table().equals(TEAM) && change.after() == null)
          .forEach(change -> standing.remove(change.row().get("id")));
      UndoPlan plan = plan(REST, proposals);
      assertThat(plan.rehearsed().conflicts()).as("seed " + seed).isEmpty();
      db.apply(plan.script());
      skipping += losses(plan.rehearsed()).toString().contains("left as it is") ? 1 : 0;
      assertThat(db.find(MEMBER, member).stream().anyMatch(row -> number(row, "points") == 100))
          .as("seed " + seed)
          .isEqualTo(edited);
      for (Row team :
          db.rows(TEAM).stream().filter(row -> standing.contains(row.get("id"))).toList()) {
        assertThat(number(team, "total"))
            .as("seed " + seed)
            .isEqualTo(
                db.rows(MEMBER).stream()
                    .filter(row -> number(row, "team") == number(team, "id"))
                    .mapToInt(row -> number(row, "points"))
                    .sum());
      }
    }
    assertThat(skipping).isGreaterThan(50);
  }

  private Original[] proposals(Random random) {
    Original[] proposals = new Original[1 + random.nextInt(3)];
    for (int i = 0; i < proposals.length; i++) {
      int writes = 1 + random.nextInt(4);
      proposals[i] = db.commit(() -> IntStream.range(0, writes).forEach(any -> write(random)));
    }
    return proposals;
  }

  private void write(Random random) {
    int id = 1 + random.nextInt(4);
    int value = 1 + random.nextInt(4);
    switch (random.nextInt(11)) {
      case 0 -> db.insert(TEAM, id, 10 * value, 0, 0, 0);
      case 1 -> db.delete(TEAM, id);
      case 2 -> db.update(TEAM, id, "code", 10 * value);
      case 3 -> db.update(TEAM, id, "size", value);
      case 4 -> db.insert(MEMBER, id, value, random.nextInt(9));
      case 5 -> db.delete(MEMBER, id);
      case 6 -> db.update(MEMBER, id, "points", value);
      case 7 -> db.update(MEMBER, id, "team", value);
      case 8 -> db.insert(TALLY, id % 2, value);
      case 9 -> db.update(TALLY, id % 2, "count", value);
      default -> db.delete(TALLY, id % 2);
    }
  }
}
