package dev.countersign.cli.shell;

import dev.countersign.platform.Resources;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;

@Command(
    name = "countersign",
    description =
        "Lets agents change PostgreSQL data through checked, approved and audited proposals.",
    versionProvider = RootCommand.Version.class,
    footer = {
      "  countersign demo",
      "",
      "Exit status: 0 done, 1 refused or a check failed, 2 wrong usage or settings, 3 unreachable."
    })
public final class RootCommand extends CommandGroup {
  final Invocation invocation;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  private boolean version;

  public RootCommand(Invocation invocation) {
    this.invocation = invocation;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "countersign " + Resources.text(RootCommand.class, "version.txt").strip()
      };
    }
  }
}
