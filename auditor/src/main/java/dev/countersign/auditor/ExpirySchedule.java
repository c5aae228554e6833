package dev.countersign.auditor;

import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.audit.erasure.Pruner;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.records.KeyRecords;
import dev.countersign.auditor.stream.AuditorStatus;
import dev.countersign.platform.Loop;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.Login;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * Has the active auditor prune expired records, twenty times in each retention and at least daily.
 */
final class ExpirySchedule implements Loop.Step {
  static final Duration LOOK_EVERY = Duration.ofSeconds(5);
  private static final Duration LONGEST_GAP = Duration.ofDays(1);
  private static final Duration AFTER_FAILURE = Duration.ofMinutes(1);
  private static final int RUNS_IN_RETENTION = 20;

  private final Home home;
  private final Clock clock;
  private final Settings settings;
  private final AuditorStatus status;
  private Instant due = Instant.MIN;

  ExpirySchedule(Home home, Clock clock, Settings settings, AuditorStatus status) {
    this.home = home;
    this.clock = clock;
    this.settings = settings;
    this.status = status;
  }

  @Override
  public void run() throws SQLException {
    Duration retention = settings.privacy().retention();
    if (retention == null
        || status.role() != AuditorStatus.Role.ACTIVE
        || clock.instant().isBefore(due)) {
      return;
    }
    Duration gap = Collections.min(List.of(retention.dividedBy(RUNS_IN_RETENTION), LONGEST_GAP));
    due = clock.instant().plus(Collections.min(List.of(gap, AFTER_FAILURE)));
    try (Connection connection = home.url(settings, Login.AUDITOR).connect()) {
      TrustedKeys keys = new KeyRecords(connection, home).trusted();
      new Pruner(connection, new AuditTopic(settings.kafka()), keys)
          .prune(retention, "auditor", false);
    }
    due = clock.instant().plus(gap);
  }
}
