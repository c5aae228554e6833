package dev.countersign.cli.operator;

import dev.countersign.cli.host.LocalStack;
import dev.countersign.model.Failure;
import dev.countersign.platform.settings.HttpSettings;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile.Part;
import dev.countersign.store.Login;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "serve",
    description = {
      "Runs the named services, or all five.",
      "Without kafka.bootstrap_servers it also runs the embedded broker. SIGTERM drains and exits."
    },
    footer = {"  countersign serve", "  countersign serve verifier executor --port 8430"})
public final class ServeCommand extends OperatorCommand {
  @Parameters(
      paramLabel = "SERVICE",
      description = "proposer, verifier, reviewer, executor or auditor.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "Listen here rather than on http.host.")
  private @Nullable String host;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "Listen here rather than on http.port.")
  private @Nullable Integer port;

  @Override
  public Integer call() {
    Set<Login> services = services();
    invocation().catchSignals().run();
    try (LocalStack stack =
        LocalStack.start(() -> listeningHere(settings(parts(services))), home(), services)) {
      terminal().line("Countersign is ready at " + stack.url());
      new CountDownLatch(1).await();
    } catch (InterruptedException stop) {
      terminal().note("Countersign has stopped.");
    }
    return 0;
  }

  private Set<Login> services() {
    Set<Login> services = EnumSet.noneOf(Login.class);
    for (String name : names) {
      services.add(
          LocalStack.ALL.stream()
              .filter(service -> service.code().equals(name))
              .findFirst()
              .orElseThrow(
                  () ->
                      Failure.usage(
                          "There is no service '"
                              + name
                              + "'. Name any of proposer, verifier, reviewer, executor and auditor.")));
    }
    return services.isEmpty() ? LocalStack.ALL : services;
  }

  private static Part[] parts(Set<Login> services) {
    Set<Part> parts = EnumSet.of(Part.KAFKA);
    if (services.contains(Login.REVIEWER)) {
      parts.add(Part.REVIEWER);
    }
    if (services.contains(Login.PROPOSER)) {
      parts.add(Part.GATEWAY);
    }
    return parts.toArray(Part[]::new);
  }

  private Settings listeningHere(Settings file) {
    LocalStack.checkPort(port);
    HttpSettings http =
        new HttpSettings(
            Objects.requireNonNullElse(host, file.http().host()),
            Objects.requireNonNullElse(port, file.http().port()),
            file.http().publicUrl());
    return file.withHttp(http);
  }
}
