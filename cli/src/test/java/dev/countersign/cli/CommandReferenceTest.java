package dev.countersign.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.cli.shell.Invocation;
import dev.countersign.cli.shell.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Keeps docs/command-reference.md equal to the commands' own help. */
class CommandReferenceTest {
  private static final Path PAGE = Path.of("../docs/command-reference.md");

  @Test
  void thePageIsCurrent() throws IOException {
    StringBuilder page =
        new StringBuilder(
            """
        # Command reference

        This page is generated from the commands' `--help`. [Commands](commands.md) has what they share, such as `--home`,
        `--url` and `--json`.
        """);
    Terminal terminal = new Terminal(System.in, System.out, System.err);
    describe(
        Commands.root(
            new Invocation(Map.of(), terminal, Clock.systemUTC(), () -> {}, Main::run), ""),
        page);
    if (Boolean.getBoolean("docs.write")) {
      Files.writeString(PAGE, page);
    }

    assertThat(PAGE).as("Run this test with -Ddocs.write=true").hasContent(page.toString());
  }

  private static void describe(CommandLine command, StringBuilder page) {
    if (!command.getSubcommands().isEmpty()) {
      command.getSubcommands().values().forEach(each -> describe(each, page));
      return;
    }
    CommandSpec spec = command.getCommandSpec();
    page.append("\n## ")
        .append(spec.qualifiedName().replaceFirst("countersign ", ""))
        .append("\n\n");
    page.append(String.join(" ", spec.usageMessage().description()).formatted())
        .append("\n\n```sh\n");
    for (String line : spec.usageMessage().footer()) {
      page.append(line.formatted().strip()).append('\n');
    }
    page.append("```\n");
    String gap = "\n";
    for (ArgSpec argument : spec.args()) {
      String name = name(argument);
      if (!argument.hidden() && !name.matches("--(help|home|url|json)( .*)?")) {
        page.append(gap)
            .append("- `")
            .append(name)
            .append("`: ")
            .append(String.join(" ", argument.description()))
            .append('\n');
        gap = "";
      }
    }
  }

  private static String name(ArgSpec argument) {
    return argument instanceof OptionSpec option
        ? option.longestName() + (option.arity().max() == 0 ? "" : " " + option.paramLabel())
        : argument.paramLabel();
  }
}
