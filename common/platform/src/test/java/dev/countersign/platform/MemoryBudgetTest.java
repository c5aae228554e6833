package dev.countersign.platform;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private final MemoryBudget budget = new MemoryBudget(10 << 20);

  @Test
  void whatIsHeldCannotBeTakenAndIsGivenBackOnce() {
    MemoryBudget.Reservation first = budget.take(6 << 20);
    assertThat(budget.tryTake(6 << 20)).isEmpty();
    first.close();
    first.close();
    assertThat(budget.tryTake(6 << 20)).isPresent();
    assertThat(budget.tryTake(6 << 20)).isEmpty();
  }

  @Test
  void workLargerThanTheWholeRunsAloneAndNeverHoldsUpWorkThatTakesNothing() {
    MemoryBudget.Reservation small = budget.take(1);
    CompletableFuture<MemoryBudget.Reservation> huge =
        CompletableFuture.supplyAsync(() -> budget.take(1L << 40));
    budget.take(0).close();
    assertThat(huge).isNotDone();
    small.close();
    huge.join();
    assertThat(budget.tryTake(1)).isEmpty();
  }
}
