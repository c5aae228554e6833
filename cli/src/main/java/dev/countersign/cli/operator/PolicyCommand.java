package dev.countersign.cli.operator;

import dev.countersign.admin.policy.PolicyCheck;
import dev.countersign.admin.policy.PolicyTrial;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.Failure;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Tenancy;
import dev.countersign.model.text.Nouns;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
import dev.countersign.store.records.Control;
import dev.countersign.store.records.Policies;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "policy",
    description = "Tries out and records the policy in countersign.yaml.",
    footer = "  countersign policy test --since 7d && countersign policy apply",
    subcommands = {PolicyCommand.Apply.class, PolicyCommand.Test.class})
public final class PolicyCommand extends CommandGroup {
  @Command(
      name = "apply",
      description =
          "Checks the file's policy against the database and records it as a new version, live within 2 s.",
      footer = "  countersign policy apply")
  static final class Apply extends OperatorCommand {
    @Mixin private JsonOption json;

    private record Result(long policyVersion, boolean changed, List<String> warnings) {}

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      Policy policy = settings.policy();
      try (Connection connection = connect(settings)) {
        PolicyCheck check = PolicyCheck.of(connection, policy);
        List<String> faults = check.faults(connection);
        if (!faults.isEmpty()) {
          throw Failure.refused(
              "The policy was not applied. Mend this, in "
                  + home().settingsFile()
                  + " or in the database:\n- "
                  + String.join("\n- ", faults));
        }
        long before = Control.read(connection).policyVersion();
        Tenancy walls =
            before == 0 ? Tenancy.NONE : Policies.current(connection).policy().tenancy();
        List<String> warnings = new ArrayList<>(check.warnings());
        if (!walls.equals(policy.tenancy())) {
          warnings.add(
              "The tenancy section has changed. Run `countersign tenancy apply --database ADMIN_URL`.");
        }
        long version = Policies.record(connection, policy, actor()).version();
        json.print(
            terminal(),
            new Result(version, version != before, warnings),
            () -> {
              terminal()
                  .line(
                      version == before
                          ? "The policy is unchanged, at version " + version + "."
                          : "Recorded policy version " + version + ".");
              warnings.forEach(warning -> terminal().note("Warning: " + warning));
            });
        return 0;
      }
    }
  }

  @Command(
      name = "test",
      description = {
        "Shows which past verdicts the file's policy would change. Nothing is recorded.",
        "It holds the recorded effects against the rules, budgets, max_rows and denied_relations; it runs no SQL again."
      },
      footer = "  countersign policy test --since 7d --file draft.yaml")
  static final class Test extends OperatorCommand {

    @Option(
        names = "--since",
        defaultValue = "30d",
        paramLabel = "TIME",
        description = "Such as 2027-01-02 or 7d. Default: 30d.")
    private Instant since;

    @Option(
        names = "--file",
        paramLabel = "F",
        description = "Try this settings file in place of the home folder's.")
    private @Nullable Path file;

    @Mixin private JsonOption json;

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      Policy draft =
          (file == null ? settings : SettingsFile.load(file, invocation().environment(), Set.of()))
              .policy();
      try (Connection connection = connect(settings)) {
        PolicyCheck check = PolicyCheck.of(connection, draft);
        List<String> stale = check.staleNames();
        if (!stale.isEmpty()) {
          throw Failure.refused(
              "The policy cannot be tried. Mend this:\n- " + String.join("\n- ", stale));
        }
        PolicyTrial.Report report = new PolicyTrial(connection, draft, check.catalog()).run(since);
        json.print(terminal(), report, () -> describe(report));
        return 0;
      }
    }

    private void describe(PolicyTrial.Report report) {
      if (!report.changed().isEmpty()) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("PROPOSAL", "AGENT", "WAS", "WOULD BE", "EFFECT"));
        report
            .changed()
            .forEach(
                each ->
                    rows.add(
                        List.of(
                            each.id().toString(),
                            each.agent(),
                            each.was().toString(),
                            each.wouldBe().toString(),
                            each.headline())));
        terminal().table("", rows);
      }
      terminal()
          .line(
              "The policy would change "
                  + Nouns.number(report.changed().size())
                  + " of "
                  + Nouns.count(report.tested(), "verdict")
                  + " since "
                  + since.truncatedTo(ChronoUnit.SECONDS)
                  + ".");
      if (report.untested() > 0) {
        terminal()
            .line(
                Nouns.count(report.untested(), "more verdict")
                    + " could not be tested: a rule reads rows that are no longer kept.");
      }
    }
  }
}
