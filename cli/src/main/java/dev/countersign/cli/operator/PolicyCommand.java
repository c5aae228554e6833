package dev.countersign.cli.operator;

import dev.countersign.admin.policy.PolicyDraft;
import dev.countersign.admin.policy.PolicyTrial;
import dev.countersign.cli.shell.CommandGroup;
import dev.countersign.cli.shell.JsonOption;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.text.Nouns;
import dev.countersign.platform.settings.Settings;
import dev.countersign.platform.settings.SettingsFile;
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
    subcommands = {PolicyCommand.Apply.class, PolicyCommand.Test.class, SuggestCommand.class})
public final class PolicyCommand extends CommandGroup {
  @Command(
      name = "apply",
      description =
          "Checks the file's policy against the database and records it as a new version, live within 2 s.",
      footer = "  countersign policy apply")
  static final class Apply extends OperatorCommand {
    @Mixin private JsonOption json;

    @Override
    public Integer call() throws SQLException {
      Settings settings = settings();
      try (Connection connection = connect(settings)) {
        PolicyDraft.Applied applied = new PolicyDraft(connection, settings.policy()).apply(actor());
        json.print(terminal(), applied, () -> describe(applied));
        return 0;
      }
    }

    private void describe(PolicyDraft.Applied applied) {
      terminal()
          .line(
              (applied.changed()
                      ? "Recorded policy version "
                      : "The policy is unchanged, at version ")
                  + applied.policyVersion()
                  + ".");
      applied.warnings().forEach(warning -> terminal().note("Warning: " + warning));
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
        PolicyTrial.Report report = new PolicyDraft(connection, draft).test(since);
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
