package dev.countersign.platform.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetriesTest {
  @Test
  void thePauseAfterAFailureDoublesAndTheLastOneIsNoLonger() {
    assertThat(
            IntStream.rangeClosed(1, Retries.MOST_ATTEMPTS + 1)
                .mapToLong(n -> Retries.afterFailure(n).toSeconds()))
        .containsExactly(1L, 2L, 4L, 8L, 8L, 8L);
  }

  @Test
  void aMinuteOfLocksTakesFewTriesAndNoPauseIsLong() {
    Random random = new Random(1);
    for (int run = 0; run < 200; run++) {
      int tries = 0;
      for (Duration waited = Duration.ZERO; waited.toSeconds() < 60; tries++) {
        Duration pause = Retries.afterLock(waited, random);
        assertThat(pause).isBetween(Duration.ofMillis(50), Duration.ofSeconds(3));
        waited = waited.plus(pause);
      }
      assertThat(tries).isBetween(20, 55);
    }
  }
}
