package dev.countersign.system.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.countersign.cli.Main;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Secret;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.store.DatabaseUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @Test
  void stopsOnASignalAndGoesOnFromThereOnASecondStart(@TempDir Path folder)
      throws IOException, InterruptedException {
    Path home = folder.resolve("home");
    Path log = folder.resolve("log");
    String port = Integer.toString(Ports.free());
    Process demo =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "demo",
                "--home=" + home,
                "--port=" + port)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> !demo.isAlive() || Files.readString(log).contains("Ctrl-C"));
      assertThat(log)
          .content()
          .contains("committed ", "unbounded_write", "by cascade", "/sign-in?code=");
      assertThat(new Shell(home).run("demo").err()).contains("already running");
      DatabaseUrl database = SettingsFile.load(new Home(home, Map.of())).database();
      assertThatThrownBy(database.as("postgres", new Secret("a guess"))::connect)
          .hasMessageContaining("refused the login");

      demo.destroy();

      assertThat(demo.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(demo.exitValue()).isZero();
    } finally {
      demo.destroyForcibly();
    }
    assertThat(home.resolve("postgres/data/postmaster.pid")).doesNotExist();
    assertThat(Ports.isFree(SettingsFile.load(new Home(home, Map.of())).kafka().embeddedPort()))
        .isTrue();

    String waiting = Files.readString(log).replaceFirst("(?s).*awaiting_review (\\S+).*", "$1");
    assertThat(new Shell(home).run("demo", "--once").ok())
        .contains("committed " + waiting, "It agrees with the database");
  }
}
