package dev.countersign.cli.audit;

import dev.countersign.admin.kafka.EmbeddedBroker;
import dev.countersign.admin.kafka.KafkaPlan;
import dev.countersign.cli.operator.OperatorCommand;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.platform.kafka.DecompressionLimit;
import dev.countersign.platform.kafka.ErasureLimits;
import dev.countersign.platform.kafka.Topics;
import dev.countersign.platform.settings.KafkaSettings;
import dev.countersign.platform.settings.Settings;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.utils.SecurityUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "kafka",
    description = "Helps to set up a shared Kafka cluster, or to sign in to the embedded broker.",
    footer = "  countersign kafka plan",
    subcommands = {KafkaCommand.Plan.class, KafkaCommand.ClientConfig.class})
public final class KafkaCommand extends CommandGroup {

  @Command(
      name = "client-config",
      description = {
        "Prints the embedded broker's own sign-in, as a file for kcat -F.",
        "It has every right, so keep the file as a secret."
      },
      footer = "  (umask 077; countersign kafka client-config > kcat.conf) && kcat -F kcat.conf -L")
  static final class ClientConfig extends OperatorCommand {
    @Mixin private JsonOption json;

    @Override
    public Integer call() {
      KafkaSettings kafka = settings().kafka();
      if (!kafka.embedded()) {
        throw Failure.usage(
            "This home folder uses " + kafka + ", whose administrator gives out its sign-ins.");
      }
      Map<String, String> config =
          new TreeMap<>(EmbeddedBroker.ensureSignIn(home(), kafka).librdkafkaProperties());
      json.print(
          terminal(),
          config,
          () -> config.forEach((name, value) -> terminal().line(name + "=" + value)));
      return 0;
    }
  }

  @Command(
      name = "plan",
      description = "Prints the topics, settings, groups and ACLs that a shared cluster needs.",
      footer = "  countersign kafka plan > plan.sh && sh plan.sh --command-config admin.properties")
  static final class Plan extends OperatorCommand {
    @Option(
        names = "--principal-prefix",
        paramLabel = "TEXT",
        description = "What comes before each service's name. Default: User:countersign-")
    private String principalPrefix = "User:countersign-";

    @Mixin private JsonOption json;

    @Override
    public Integer call() {
      Settings settings = settings();
      KafkaSettings kafka = settings.kafka();
      KafkaPlan plan =
          KafkaPlan.of(kafka, principalPrefix)
              .within(new ErasureLimits(kafka, settings.privacy().eraseWithin()));
      json.print(terminal(), plan, () -> script(plan, kafka));
      return 0;
    }

    private void script(KafkaPlan plan, KafkaSettings kafka) {
      terminal()
          .lines(
              """
              #!/bin/sh
              # Run this as the cluster's administrator; its arguments go to each Kafka tool.
              # Then set kafka.create_topics to false, and give each service its own principal.
              # None of them may be a super user, whom ACLs do not bind.
              # Without kafka.replication_factor, topics take the cluster's. Use 3, with min.insync.replicas=2.
              # Consumer groups: %s
              # Transactional id: %s
              set -e
              servers=%s

              """
                  .formatted(
                      String.join(", ", plan.groups()),
                      String.join(", ", plan.transactionalIds()),
                      quote(kafka.servers())));
      for (KafkaPlan.PlannedTopic topic : plan.topics()) {
        tool(
            "kafka-topics.sh",
            "--create --if-not-exists --topic %s --partitions %d%s%s"
                .formatted(
                    quote(topic.name()),
                    topic.partitions(),
                    Topics.replicationOption(kafka),
                    topic.config().entrySet().stream()
                        .map(setting -> " --config " + setting)
                        .collect(Collectors.joining())));
      }
      DecompressionLimit limit = new DecompressionLimit(kafka);
      String warning =
          limit.danger() + " The limit on that needs " + DecompressionLimit.BROKERS + ".";
      limit
          .setting()
          .forEach(
              (name, bytes) ->
                  tool(
                      "kafka-configs.sh",
                      "--alter --topic %s --add-config %s=%s || echo %s >&2"
                          .formatted(quote(limit.topic()), name, bytes, quote(warning))));
      terminal().line("");
      Map<String, String> grants = new LinkedHashMap<>();
      for (KafkaPlan.Acl acl : plan.acls()) {
        grants.merge(
            "--add --allow-principal %s --operation %s"
                .formatted(quote(acl.principal()), SecurityUtils.operationName(acl.operation())),
            " --%s %s"
                .formatted(
                    acl.resourceType().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                    quote(acl.name())),
            String::concat);
      }
      grants.forEach((grant, resources) -> tool("kafka-acls.sh", grant + resources));
    }

    private void tool(String name, String arguments) {
      terminal().line(name + " --bootstrap-server \"$servers\" \"$@\" " + arguments);
    }

    private static String quote(String word) {
      return word.matches("[\\w.:,=-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
  }
}
