package dev.countersign.system.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.embedded.LocalKafka;
import dev.countersign.system.Client;
import dev.countersign.system.Rig;
import dev.countersign.testing.TestServers;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** After a kill, a broker can count a transaction as complete without having written its end. */
class ForgottenBatchTest {
  private static final int COMMIT_MARKER_BYTES = 78;

  @Test
  void theAuditorEndsItAndLogsEachRecordOnce(@TempDir Path folder) throws IOException {
    try (LocalKafka kafka = LocalKafka.in(folder).start();
        Rig rig =
            new Rig(
                TestServers.newDatabase(),
                kafka.bootstrapServers(),
                "CREATE TABLE note (id int PRIMARY KEY); GRANT ALL ON note TO $role",
                "agents: {bot: {role: $role, profile: controlled_dml, rules: [{name: all, when: {max_rows: 1}, then: approve}]}}")) {
      rig.cli("init", "--database", rig.database().adminUrl()).ok();
      Audited audit = new Audited(rig.serveAll());
      Client bot = rig.agent("bot");
      assertThat(Client.standing(bot.propose("INSERT INTO note VALUES (1)")))
          .isEqualTo("committed");
      audit.awaitEachRecordOnce();
      rig.stop();
      kafka.stop();
      dropLastMarker(folder.resolve("data").resolve(audit.topic().name() + "-0"));

      kafka.start();
      rig.serveAll();

      assertThat(Client.standing(bot.propose("INSERT INTO note VALUES (2)")))
          .isEqualTo("committed");
      audit.awaitEachRecordOnce();
      rig.cli("audit", "verify", "--against-database").ok();
    }
  }

  private static void dropLastMarker(Path partition) throws IOException {
    try (Stream<Path> files = Files.list(partition)) {
      for (Path file : files.toList()) {
        if (file.toString().endsWith(".log")) {
          try (FileChannel log = FileChannel.open(file, StandardOpenOption.WRITE)) {
            log.truncate(log.size() - COMMIT_MARKER_BYTES);
          }
        } else if (file.toString().matches(".*(\\.snapshot|index)")) {
          Files.delete(file);
        }
      }
    }
  }
}
