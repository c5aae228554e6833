package dev.countersign.model.approval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Refusal;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.JobShape;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.job.BatchSizes;
import dev.countersign.model.job.JobBounds;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JobApprovalTest {
  private static final QualifiedName POST = new QualifiedName("public", "post");
  private static final QualifiedName LOG = new QualifiedName("public", "log");
  private static final JobBounds TEN_ROWS = new JobBounds(10, null);
  private static final JobShape SHAPE =
      new JobShape(List.of())
          .and(
              List.of(
                  update(POST, false, "lang"),
                  update(POST, false, "slug"),
                  update(LOG, true, "n")));

  @Test
  void aBatchMayChangeAnyOfTheColumnsThatTheSamplesDid() {
    assertThat(objection(0, update(POST, false, "slug", "lang"), update(LOG, true, "n"))).isEmpty();
  }

  @Test
  void anotherColumnOrAnotherRouteToATableIsOutsideTheShape() {
    assertThat(objection(0, update(POST, false, "lang", "body")))
        .get()
        .asString()
        .contains("updates lang, body in public.post");
    assertThat(objection(0, update(POST, true, "lang")))
        .get()
        .asString()
        .contains("as a side effect");
  }

  @Test
  void theBoundCountsEarlierBatchesAndSideEffects() {
    assertThat(objection(8, update(POST, false, "lang"), update(LOG, true, "n"))).isEmpty();
    assertThat(objection(9, update(POST, false, "lang"), update(LOG, true, "n")))
        .get()
        .asString()
        .contains("10 rows");
  }

  @Test
  void onlyASideEffectMayChangeItsKey() {
    JobApproval.requireSameKeys(new Effect(List.of(update(LOG, true, "id")), Map.of()));

    assertThatThrownBy(
            () ->
                JobApproval.requireSameKeys(
                    new Effect(List.of(update(POST, false, "id")), Map.of())))
        .isInstanceOf(Refusal.class);
  }

  @Test
  void batchSizesSettleAtTheTimeOrTheRowLimitWhicheverIsTighter() {
    Random random = new Random(18);
    for (int trial = 0; trial < 500; trial++) {
      long nanosAKey = 10_000 + random.nextInt(2_000_000);
      int rowsAKey = 1 + random.nextInt(5);
      int size = BatchSizes.FIRST;
      for (int batch = 0; batch < 20; batch++) {
        size = BatchSizes.after(size, size * rowsAKey, Duration.ofNanos(size * nanosAKey), 1000);
      }
      long best = Math.min(100_000_000 / nanosAKey, 1000 / rowsAKey);
      assertThat((long) size).isBetween(best - 1, best);
    }
  }

  private static Optional<String> objection(long rowsBefore, Change... changes) {
    return JobApproval.objection(
        SHAPE, TEN_ROWS, rowsBefore, new Effect(List.of(changes), Map.of()));
  }

  private static Change update(QualifiedName table, boolean sideEffect, String... columns) {
    Row key = Row.of(Map.of("id", "1"));
    Row after = Row.of(Map.of("id", List.of(columns).contains("id") ? "2" : "1"));
    return new Change(
        table,
        Operation.UPDATE,
        key,
        key,
        after,
        List.of(columns),
        List.of(),
        sideEffect,
        false,
        List.of());
  }
}
