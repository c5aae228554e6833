package dev.countersign.platform;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class HealthTest {
  private final AtomicLong nanos = new AtomicLong();
  private final Health health = new Health(nanos::get);

  @Test
  void aFullDiskIsDownUntilItStopsRecurring() {
    health.failed("A write", new CompletionException(new SQLException("no space", "53100")));
    assertThat(health.parts()).containsEntry("disk_full", false);
    nanos.addAndGet(Duration.ofSeconds(16).toNanos());
    assertThat(health.parts()).doesNotContainKey("disk_full");
    assertThat(health.recentFailures()).isEmpty();
  }

  @Test
  void oneProposalsFailureIsNamedButTakesNothingDown() {
    health.up(Health.SERVICES);
    health.failed("A run", new IllegalStateException("a secret value"));
    health.failed("A run", new SQLException("a secret value", "22012"));
    assertThat(health.recentFailures()).containsExactly("IllegalStateException", "sqlstate_22012");
    assertThat(health.parts()).doesNotContainValue(false);
  }

  @Test
  void aLostConnectionIsNewsOnlyWhileItsServerCountsAsUp() {
    health.down(Health.POSTGRES, "stopped");
    health.failed("A write", new SQLException("refused", "08001"));
    assertThat(health.recentFailures()).isEmpty();
    health.up(Health.POSTGRES);
    health.failed("A write", new SQLException("refused", "08001"));
    assertThat(health.recentFailures()).containsExactly("sqlstate_08001");
  }
}
