package dev.countersign.cli.bench;

import dev.countersign.model.Failure;
import dev.countersign.model.identity.Reviewer;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Times a client command, from starting its process to its exit. */
final class StartUp {
  private static final int ROUNDS = 11;

  private final Bench bench;
  private final String token;

  StartUp(Bench bench) throws SQLException {
    this.bench = bench;
    this.token = bench.token(new Reviewer("bench", null, null, true, Set.of(), false));
  }

  List<Figure> measure() throws IOException, InterruptedException {
    String launcher = launcher().toString();
    bench.serve();
    double[] pending = new double[ROUNDS];
    double[] bare = new double[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
      pending[i] = millis(launcher, "pending");
      bare[i] = millis(Bench.java(), "-version");
    }
    return List.of(
        Figure.of("The command pending", Figure.median(pending), "ms"),
        Figure.of(
                "The command pending, to java -version",
                Figure.median(pending) / Figure.median(bare),
                "x")
            .atMost(15));
  }

  private static Path launcher() {
    try {
      Path launcher =
          Path.of(StartUp.class.getProtectionDomain().getCodeSource().getLocation().toURI())
              .resolveSibling("../bin/countersign");
      if (!Files.isExecutable(launcher)) {
        throw Failure.usage(
            "There is no bin/countersign beside these jars to time. Run the benchmark with ./countersign or bin/countersign.");
      }
      return launcher;
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  private double millis(String... command) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().putAll(bench.environment());
    builder.environment().put("COUNTERSIGN_TOKEN", token);
    long began = System.nanoTime();
    if (builder.start().waitFor() != 0) {
      throw Failure.refused("`" + String.join(" ", command) + "` failed, so there is no figure.");
    }
    return (System.nanoTime() - began) / 1e6;
  }
}
