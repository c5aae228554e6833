package dev.countersign.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * A script from the test resources that Node.js runs, with the official MCP clients and an OpenID
 * provider.
 */
public record NodeScript(Process process, Path log) implements AutoCloseable {
  private static final Path FOLDER = Path.of("target", "node").toAbsolutePath();
  private static final String PACKAGES =
      """
      {"private": true, "dependencies": {
        "@modelcontextprotocol/client": "2.6.0", "@modelcontextprotocol/sdk": "1.32.3", "oidc-provider": "8.8.1"}}
      """;

  public static NodeScript start(String name, Map<String, String> environment, String... arguments)
      throws IOException, InterruptedException {
    // Another JVM of this build may be installing.
    try (FileChannel lock =
        FileChannel.open(
            Files.createDirectories(FOLDER).resolve("lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      lock.lock();
      install();
    }
    try (InputStream script = NodeScript.class.getResourceAsStream(name)) {
      Files.write(FOLDER.resolve(name), script.readAllBytes());
    }
    List<String> command = new ArrayList<>(List.of("node", name));
    command.addAll(List.of(arguments));
    return launch(name, environment, command);
  }

  public void awaitSuccess() throws IOException, InterruptedException {
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("it ends; see " + log).isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  private static void install() throws IOException, InterruptedException {
    Path installed = FOLDER.resolve("installed.json");
    if (Files.notExists(installed) || !Files.readString(installed).equals(PACKAGES)) {
      Files.writeString(FOLDER.resolve("package.json"), PACKAGES);
      String command =
          "npm install --prefer-offline --ignore-scripts --no-audit --no-fund --no-package-lock";
      launch("npm", Map.of(), List.of(command.split(" "))).awaitSuccess();
      Files.writeString(installed, PACKAGES);
    }
  }

  private static NodeScript launch(
      String name, Map<String, String> environment, List<String> command) throws IOException {
    Path log = FOLDER.resolve(name + ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(FOLDER.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    return new NodeScript(builder.start(), log);
  }
}
