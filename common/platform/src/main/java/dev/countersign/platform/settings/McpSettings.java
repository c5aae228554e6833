package dev.countersign.platform.settings;

import dev.countersign.model.Setting;
import java.net.URI;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The MCP server's settings.
 *
 * @param maxResultChars the longest answer of a tool, as JSON text
 * @param publicUrl where hosts reach the proposer, if not at {@code http.public_url}
 */
public record McpSettings(
    @Setting(value = "40000", min = 1000, max = 4_000_000) int maxResultChars,
    @Nullable URI publicUrl) {

  /** What comes before {@code /mcp} in the address that hosts use, if the operator has said. */
  public Optional<String> base(HttpSettings http) {
    return Optional.ofNullable(publicUrl != null ? publicUrl : http.publicUrl())
        .map(url -> url.toASCIIString().replaceAll("(/mcp)?/*$", ""));
  }
}
