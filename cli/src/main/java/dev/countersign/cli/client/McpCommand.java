package dev.countersign.cli.client;

import java.io.IOException;
import picocli.CommandLine.Command;

/** For MCP hosts that start their servers as programs. */
@Command(
    description =
        "Speak MCP on standard input and output, as the agent whose token is in COUNTERSIGN_TOKEN.",
    footer = "  COUNTERSIGN_TOKEN=... countersign mcp --url http://127.0.0.1:8420")
public final class McpCommand extends ClientCommand {
  @Override
  public Integer call() throws IOException {
    new McpBridge(api(), terminal()).run();
    return 0;
  }
}
