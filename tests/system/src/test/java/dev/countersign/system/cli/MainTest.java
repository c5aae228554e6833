package dev.countersign.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.cli.Commands;
import dev.countersign.cli.Main;
import dev.countersign.cli.client.ClientCommand;
import dev.countersign.cli.shell.Invocation;
import dev.countersign.cli.shell.Terminal;
import dev.countersign.embedded.Ports;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class MainTest {
  @TempDir Path home;

  @Test
  void everyCommandHasHelpWithAnExample() {

    assertThat(commands(root()))
        .hasSizeGreaterThan(30)
        .allSatisfy(
            command -> {
              String name =
                  command.getCommandSpec().qualifiedName().replaceFirst("countersign ", "");
              assertThat(new Shell(home).run((name + " --help").split(" ")).ok())
                  .containsPattern("Example:\n +.*countersign ");
            });
  }

  @Test
  void theLauncherKnowsEveryClientCommand() throws IOException {
    String launcher = Files.readString(Path.of("../../cli/src/dist/bin/countersign"));

    assertThat(commands(root()).filter(command -> command.getCommand() instanceof ClientCommand))
        .isNotEmpty()
        .allSatisfy(
            command ->
                assertThat(launcher)
                    .containsPattern(
                        " "
                            + command.getCommandSpec().qualifiedName().split(" ")[1]
                            + "( \\||\\))"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tokn                                         | 2 | Did you mean token?
          token                                        | 2 | Add one of create, list
          token create --agnet x                       | 2 | Did you mean --agent?
          token rotate k --grace soon                  | 2 | with a unit
          freeze                                       | 2 | Run `countersign init
          serve verifer                                | 2 | There is no service 'verifer'
          init                                         | 2 | --database
          init --database mysql://db/shop              | 2 | not a PostgreSQL URL
          freeze postgresql://me:hunter2@127.0.0.1/a   | 2 | postgresql://me:...@
          init --database postgresql://me:hunter2@DOWN/a | 3 | Cannot reach PostgreSQL
          propose changes.sql                          | 2 | --file changes.sql
          propose --file missing.sql                   | 2 | There is no file missing.sql
          """)
  void badInputGetsOneLineAndItsExitStatus(String words, int status, String message) {
    Rig.Output output =
        new Shell(home).run(words.replace("DOWN", "127.0.0.1:" + Ports.free()).split(" "));

    assertThat(output.err()).contains(message).hasLineCount(1).doesNotContain("hunter2");
    assertThat(output.status()).isEqualTo(status);
    assertThat(output.out()).isEmpty();
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void printsItsVersionAndItsCompletions() {
    assertThat(new Shell(home).run("--version").ok())
        .matches("countersign \\d+\\.\\d+\\.\\d+\\S*\n");
    assertThat(new Shell(home).run("completion").ok()).contains("complete -F", "--read-workspaces");
  }

  private static CommandLine root() {
    return Commands.root(
        new Invocation(
            Map.of(),
            new Terminal(System.in, System.out, System.err),
            Clock.systemUTC(),
            () -> {},
            Main::run),
        "");
  }

  private static Stream<CommandLine> commands(CommandLine parent) {
    return parent.getSubcommands().values().stream()
        .flatMap(child -> Stream.concat(Stream.of(child), commands(child)));
  }
}
