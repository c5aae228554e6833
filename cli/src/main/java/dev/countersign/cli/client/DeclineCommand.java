package dev.countersign.cli.client;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "decline",
    description = "Declines a proposal.",
    footer = "  countersign decline 0b9f41c2 --comment 'Archive the orders first'")
public final class DeclineCommand extends ClientCommand {
  @Parameters(paramLabel = "ID", description = "The proposal's id, or a unique start of it.")
  private String id;

  @Option(names = "--comment", paramLabel = "TEXT", description = "Why. The agent sees it.")
  private @Nullable String comment;

  @Override
  public Integer call() {
    String path = proposalPath(id);
    print(api().post(path + "/decline", object().put("comment", comment)));
    return 0;
  }
}
