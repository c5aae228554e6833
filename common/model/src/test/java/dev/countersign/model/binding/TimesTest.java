package dev.countersign.model.binding;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
  private static final long BEGAN =
      ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse("2026-03-01T10:00:00.654321Z"));
  private static final SessionFacts TWO_SECONDS =
      new SessionFacts(BEGAN, BEGAN + 2_000_000, 1, 2, 3, "login", null);

  @ParameterizedTest
  @CsvSource({
    "2026-03-01 10:00:00.654321+00, 0",
    "2026-03-01T15:45:00.654321+05:45, 0",
    "2026-03-01T07:30:02.1-02:30, 0",
    "2026-03-01 10:00:01+00, 0",
    "2026-03-01 10:00:00, 0",
    "2026-03-01 10:00:01.654321+00, 1",
    "2026-02-28 10:00:00.654321+00, -86400",
    "2026-03-02 10:00:02.500001+00, 86400",
    "2026-03-01 10:01:31+00, 90",
    "2026-02-30 10:00:00+00,",
    "2026-03-01,"
  })
  void aTimestampIsBoundByItsOffset(String text, Long seconds) {
    assertThat(Times.offset(text, TWO_SECONDS)).isEqualTo(seconds);
  }

  @ParameterizedTest
  @CsvSource({
    "1772359201, true",
    "1772359200654, true",
    "1772359200.654321, true",
    "15:45:01.5, true",
    "1772359260, false",
    "10:07:01, false",
    "42, false"
  })
  void aClockReadingMustLieWithinTheTransaction(String text, boolean within) {
    assertThat(Times.isClockReading(text, TWO_SECONDS)).isEqualTo(within);
  }
}
