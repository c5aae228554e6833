package dev.countersign.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.cli.Main;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/**
 * One service of compose.yaml as a plain process, with its command, environment and secrets alone.
 */
final class ComposeService {
  static final Path COMPOSE = Path.of("..", "..", "compose");

  private record Definition(
      List<String> command,
      Map<String, String> environment,
      List<String> secrets,
      List<String> volumes) {}

  final String name;
  final Process process;

  private final int port = Ports.free();
  private final Path log;

  /** {@code secrets} has every secret's file, and {@code addresses} says where the servers are. */
  ComposeService(String name, Path secrets, Map<String, String> addresses) throws IOException {
    this.name = name;
    Definition definition = definition(name);
    Path home = Files.createTempDirectory(secrets.getParent(), name);
    Path mounted = Files.createDirectory(home.resolve("mounted"));
    Files.copy(COMPOSE.resolve("countersign.yaml"), home.resolve("countersign.yaml"));
    for (String secret : definition.secrets()) {
      Files.copy(secrets.resolve(secret), mounted.resolve(secret));
    }
    if (definition.volumes().stream().anyMatch(volume -> volume.startsWith("audit-key:"))) {
      Path keys = Files.createDirectory(home.resolve("secrets"));
      for (String key : List.of(AuditKeys.PRIVATE, AuditKeys.PUBLIC)) {
        Files.copy(secrets.resolve(key), keys.resolve(key));
      }
    }

    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx400m",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    command.addAll(definition.command());
    command.addAll(List.of("--host", Ports.LOOPBACK, "--port", Integer.toString(port)));
    log = home.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    Map<String, String> environment = builder.environment();
    environment.clear();
    environment.putAll(addresses);
    environment.put("COUNTERSIGN_HOME", home.toString());
    definition
        .environment()
        .forEach(
            (variable, value) ->
                environment.put(variable, value.replace("/run/secrets", mounted.toString())));
    process = builder.start();
  }

  private static Definition definition(String name) throws IOException {
    Object file = new Yaml().load(Files.readString(COMPOSE.resolve("compose.yaml")));
    ObjectNode service = (ObjectNode) Json.MAPPER.valueToTree(file).at("/services/" + name);
    return Json.MAPPER.convertValue(
        service.retain("command", "environment", "secrets", "volumes"), Definition.class);
  }

  void awaitReady() throws IOException {
    Ledger.soon(name)
        .atMost(Duration.ofMinutes(10))
        .until(() -> !process.isAlive() || log().contains("Countersign is ready"));
    assertThat(log()).contains("Countersign is ready at " + url());
  }

  String url() {
    return "http://" + Ports.LOOPBACK + ":" + port;
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  double moved(String state) {
    return Ledger.metric(url(), "countersign_transitions_total{state=\"" + state + "\"}");
  }

  boolean isActiveAuditor() {
    return Ledger.metric(url(), "countersign_audit_active") == 1;
  }
}
