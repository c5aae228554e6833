package dev.countersign.platform.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.countersign.embedded.LocalDatabase;
import dev.countersign.model.Problem;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Lane;
import dev.countersign.platform.settings.AdmissionSettings;
import dev.countersign.store.Database;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Jdbc;
import dev.countersign.testing.TestServers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Calls are nested, so that each holds its slot and connection while the next one asks. */
class AdmissionTest {
  private static final Duration BRIEF = Duration.ofMillis(20);
  private static final Lane RED = new Lane("acme", "red", null);
  private static final Lane OTHER_RED = new Lane("zenith", "red", null);
  private static final Lane LONER = new Lane(null, null, "bot");
  private static final LocalDatabase DATABASE = TestServers.newDatabase();
  private static final Database POOL =
      Database.forRecords(DatabaseUrl.parse(DATABASE.adminUrl()), "admission", 2);

  private final Admission admission =
      new Admission(
          new AdmissionSettings(
              2,
              BRIEF,
              1,
              BRIEF,
              Duration.ofMinutes(1),
              new AdmissionSettings.Refusals(
                  new AdmissionSettings.Wording(null, null),
                  new AdmissionSettings.Wording("Full house.", null))),
          POOL);

  @AfterAll
  static void close() {
    POOL.close();
    DATABASE.close();
  }

  @Test
  void aFullLaneRefusesItsOwnAndLetsOthersBy() throws SQLException {
    Problem busy = admission.run(RED, held -> refusal(RED));
    assertThat(busy.reason()).isEqualTo("workspace_busy");
    assertThat(busy.message()).endsWith("Nothing ran.");
    assertThat(busy.hint()).contains("safe to retry");
    assertThat(bothLanesRun()).isTrue();
  }

  @Test
  void aFullPoolRefusesInTheOperatorsWords() throws SQLException {
    Problem full = admission.run(RED, one -> admission.run(OTHER_RED, two -> refusal(LONER)));
    assertThat(full.reason()).isEqualTo("pool_exhausted");
    assertThat(full.message()).isEqualTo("Full house.");
    assertThat(admission.<Boolean>run(LONER, connection -> connection.isValid(0))).isTrue();
  }

  @Test
  void failedWorkGivesBackItsSlotAndConnection() throws SQLException {
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(
              () -> admission.run(RED, connection -> Jdbc.update(connection, "SELECT 1 / 0")))
          .hasMessageContaining("division by zero");
    }
    assertThat(bothLanesRun()).isTrue();
  }

  private boolean bothLanesRun() throws SQLException {
    return admission.run(
        RED, one -> admission.run(OTHER_RED, two -> one.isValid(0) && two.isValid(0)));
  }

  private Problem refusal(Lane lane) {
    AtomicBoolean ran = new AtomicBoolean();
    Refusal refusal =
        catchThrowableOfType(
            Refusal.class, () -> admission.run(lane, connection -> ran.getAndSet(true)));
    assertThat(ran).isFalse();
    return refusal.problem();
  }
}
