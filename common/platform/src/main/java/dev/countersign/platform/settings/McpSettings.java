package dev.countersign.platform.settings;

import dev.countersign.model.Setting;

/**
 * The MCP server's settings.
 *
 * @param maxResultChars the longest answer of a tool, as JSON text
 */
public record McpSettings(
    @Setting(value = "40000", min = 2000, max = 4_000_000) int maxResultChars) {}
