package dev.countersign.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalPostgresTest {
  /** A temporary folder is closed to other users, as root's home is. */
  @TempDir Path home;

  @Test
  void keepsItsDataThroughACrashAndASecondRun() {
    LocalPostgres.Builder options =
        LocalPostgres.in(home.resolve("my data")).port(Ports.free()).password("s3cret @:/");
    LocalDatabase database;
    try (LocalPostgres server = options.setting("fsync", "off").start()) {
      database = server.newDatabase();
      database.execute("CREATE TABLE t AS SELECT 7 AS n");
      assertThat(database.query("SHOW wal_level")).isEqualTo("logical");
      assertThatThrownBy(() -> database.connect("postgres", "wrong"))
          .hasMessageContaining("password authentication failed");
      server.crash();
      assertThat(Ports.isFree(server.port())).isTrue();
      server.start();
      assertThat(database.query("TABLE t")).isEqualTo("7");
    }
    try (LocalPostgres again = options.start()) {
      assertThat(again.adminUrl(database.name())).isEqualTo(database.adminUrl());
      assertThat(database.query("TABLE t")).isEqualTo("7");
    }
  }

  @Test
  void stopsWhenItsJvmIsKilled() throws Exception {
    int port = Ports.free();
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Starter.class.getName(),
                home.resolve("killed").toString(),
                String.valueOf(port))
            .start();
    try {
      assertThat(jvm.inputReader().readLine()).isEqualTo("started");
      assertThat(Ports.isFree(port)).isFalse();
    } finally {
      jvm.destroyForcibly();
    }
    await().until(() -> !home.resolve("killed/data/postmaster.pid").toFile().exists());
    assertThat(Ports.isFree(port)).isTrue();
  }

  static final class Starter {
    public static void main(String[] arguments) throws InterruptedException {
      LocalPostgres.in(Path.of(arguments[0]))
          .port(Integer.parseInt(arguments[1]))
          .setting("fsync", "off")
          .start();
      System.out.println("started");
      Thread.currentThread().join();
    }
  }
}
