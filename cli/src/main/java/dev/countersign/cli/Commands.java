package dev.countersign.cli;

import dev.countersign.cli.audit.AuditCommand;
import dev.countersign.cli.audit.EraseCommand;
import dev.countersign.cli.audit.KafkaCommand;
import dev.countersign.cli.bench.BenchCommand;
import dev.countersign.cli.client.ApproveCommand;
import dev.countersign.cli.client.BlameCommand;
import dev.countersign.cli.client.CatalogCommand;
import dev.countersign.cli.client.CheckCommand;
import dev.countersign.cli.client.DeclineCommand;
import dev.countersign.cli.client.JobCommand;
import dev.countersign.cli.client.LeaveOutCommand;
import dev.countersign.cli.client.McpCommand;
import dev.countersign.cli.client.PendingCommand;
import dev.countersign.cli.client.ProposeCommand;
import dev.countersign.cli.client.QueryCommand;
import dev.countersign.cli.client.ShowCommand;
import dev.countersign.cli.client.UndoCommand;
import dev.countersign.cli.client.WithdrawCommand;
import dev.countersign.cli.demo.DemoCommand;
import dev.countersign.cli.operator.AnnotateCommand;
import dev.countersign.cli.operator.DoctorCommand;
import dev.countersign.cli.operator.FreezeCommand;
import dev.countersign.cli.operator.InitCommand;
import dev.countersign.cli.operator.PolicyCommand;
import dev.countersign.cli.operator.SecretsCommand;
import dev.countersign.cli.operator.ServeCommand;
import dev.countersign.cli.operator.StripDumpCommand;
import dev.countersign.cli.operator.SyncCommand;
import dev.countersign.cli.operator.TenancyCommand;
import dev.countersign.cli.operator.TokenCommand;
import dev.countersign.cli.operator.UnfreezeCommand;
import dev.countersign.cli.operator.UninstallCommand;
import dev.countersign.cli.shell.BaseCommand;
import dev.countersign.cli.shell.Invocation;
import dev.countersign.cli.shell.RootCommand;
import dev.countersign.cli.shell.TimeArgument;
import dev.countersign.platform.settings.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine;

/** The list of commands. Only the one that was asked for is built, which keeps the start quick. */
public final class Commands {
  private static final int HELP_WIDTH = 100;

  private Commands() {}

  /** In the order of --help. A client command is also named in bin/countersign. */
  private static Map<String, Class<? extends BaseCommand>> all() {
    Map<String, Class<? extends BaseCommand>> all = new LinkedHashMap<>();
    all.put("demo", DemoCommand.class);
    all.put("init", InitCommand.class);
    all.put("sync", SyncCommand.class);
    all.put("strip-dump", StripDumpCommand.class);
    all.put("serve", ServeCommand.class);
    all.put("token", TokenCommand.class);
    all.put("secrets", SecretsCommand.class);
    all.put("policy", PolicyCommand.class);
    all.put("tenancy", TenancyCommand.class);
    all.put("freeze", FreezeCommand.class);
    all.put("unfreeze", UnfreezeCommand.class);
    all.put("annotate", AnnotateCommand.class);
    all.put("erase", EraseCommand.class);
    all.put("uninstall", UninstallCommand.class);
    all.put("propose", ProposeCommand.class);
    all.put("query", QueryCommand.class);
    all.put("check", CheckCommand.class);
    all.put("catalog", CatalogCommand.class);
    all.put("pending", PendingCommand.class);
    all.put("show", ShowCommand.class);
    all.put("approve", ApproveCommand.class);
    all.put("leave-out", LeaveOutCommand.class);
    all.put("decline", DeclineCommand.class);
    all.put("withdraw", WithdrawCommand.class);
    all.put("undo", UndoCommand.class);
    all.put("job", JobCommand.class);
    all.put("blame", BlameCommand.class);
    all.put("mcp", McpCommand.class);
    all.put("audit", AuditCommand.class);
    all.put("kafka", KafkaCommand.class);
    all.put("bench", BenchCommand.class);
    all.put("doctor", DoctorCommand.class);
    all.put("completion", CompletionCommand.class);
    return all;
  }

  /** The root with the command {@code wanted}, or with every command if there is no such one. */
  public static CommandLine root(Invocation invocation, String wanted) {
    Map<String, Class<? extends BaseCommand>> all = all();
    CommandLine root = new CommandLine(new RootCommand(invocation));
    all.forEach(
        (name, command) -> {
          if (name.equals(wanted) || !all.containsKey(wanted)) {
            root.addSubcommand(name, command);
          }
        });
    return root.setExpandAtFiles(false)
        .setInterpolateVariables(false)
        .setUsageHelpWidth(HELP_WIDTH)
        .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
        .registerConverter(Duration.class, text -> convert(text, Durations::parse))
        .registerConverter(
            Instant.class,
            text -> convert(text, time -> TimeArgument.parse(time, invocation.clock())));
  }

  private static <T> T convert(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }
}
