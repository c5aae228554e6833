package dev.countersign.cli.demo;

import dev.countersign.admin.install.HomeFiles;
import dev.countersign.cli.host.LocalStack;
import dev.countersign.cli.operator.OperatorCommand;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.SettingsFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = {
      "Starts PostgreSQL, Kafka and all services on a sample shop, and plays an agent.",
      "It stays up until Ctrl-C, and keeps its data in ~/.countersign/demo or in the home folder that you name."
    },
    footer = "  countersign demo")
public final class DemoCommand extends OperatorCommand {
  /** Marks a home folder as the demo's, and is locked while the demo runs. */
  private static final String MARK = "demo.lock";

  @Option(
      names = "--once",
      description = "Also approve the waiting change, verify the audit log, and exit.")
  private boolean once;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The HTTP port. Default: 8420, or a free one.")
  private @Nullable Integer port;

  @Override
  public Integer call() throws IOException, SQLException {
    LocalStack.checkPort(port);
    Home home = demoHome();
    HomeFiles.createFolder(home);
    invocation().catchSignals().run();
    try (FileChannel mark =
        FileChannel.open(
            home.folder().resolve(MARK), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      if (mark.tryLock() == null) {
        throw Failure.usage(
            "The demo is already running in "
                + home
                + ". Use that one, stop it with Ctrl-C, or choose another --home.");
      }
      run(home);
      return 0;
    } catch (InterruptedException stop) {
      return stopped(home);
    } catch (RuntimeException e) {
      // Ctrl-C also reaches the programs that set PostgreSQL up, which then seem to have failed.
      if (Thread.interrupted()) {
        return stopped(home);
      }
      throw e;
    }
  }

  private int stopped(Home home) {
    terminal().note("The demo has stopped. Its data stays in " + home + ".");
    return once ? REFUSED : 0;
  }

  private void run(Home home) throws IOException, SQLException, InterruptedException {
    terminal().note("Starting PostgreSQL in " + home + " ...");
    try (Shop shop = Shop.open(home, port)) {
      terminal().note("Starting Kafka and the five services ...");
      try (LocalStack stack =
          LocalStack.start(() -> SettingsFile.load(home), home, LocalStack.ALL)) {
        terminal().line("Countersign is ready at " + stack.url());
        DemoScript play = new DemoScript(invocation(), home, shop, stack.url());
        play.asAgent();
        if (once) {
          play.asReviewer();
        } else {
          play.invite();
          new CountDownLatch(1).await();
        }
      }
    }
  }

  /** A real installation's home is never taken over, and the default one is kept free for init. */
  private Home demoHome() {
    Home home = home();
    Path folder = home.folder();
    boolean taken = Files.exists(home.settingsFile()) && Files.notExists(folder.resolve(MARK));
    // The demo's own secrets must not give way to a real installation's variables.
    return new Home(taken || !isHomeNamed() ? folder.resolve("demo") : folder, Map.of());
  }
}
