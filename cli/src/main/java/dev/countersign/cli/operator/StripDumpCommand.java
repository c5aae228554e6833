package dev.countersign.cli.operator;

import dev.countersign.admin.dump.DumpFilter;
import dev.countersign.cli.shell.BaseCommand;
import dev.countersign.model.Failure;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "strip-dump",
    description = {
      "Filters a plain schema dump back to what it was before init.",
      "It reads standard input and writes standard output, and needs no home folder or database."
    },
    footer = "  pg_dump --schema-only shop | countersign strip-dump > structure.sql")
public final class StripDumpCommand extends BaseCommand {
  private static final int LARGEST_DUMP = 64 << 20;

  @Override
  public Integer call() throws IOException {
    byte[] dump = terminal().in().readNBytes(LARGEST_DUMP + 1);
    if (dump.length > LARGEST_DUMP) {
      throw Failure.usage("The dump is larger than 64 MiB. Make it with `pg_dump --schema-only`.");
    }
    terminal().out().write(DumpFilter.strip(dump));
    if (terminal().out().checkError()) {
      throw new IOException("standard output");
    }
    return 0;
  }
}
