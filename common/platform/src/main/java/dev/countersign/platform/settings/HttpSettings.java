package dev.countersign.platform.settings;

import dev.countersign.model.Setting;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where to listen.
 *
 * @param port if it is not set and 8420 is taken at the first start, a free port is chosen and kept
 * @param publicUrl where people reach the review page, if not at the listening address
 */
public record HttpSettings(
    @Setting(
            value = "127.0.0.1",
            pattern = "[\\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*",
            form = "a host name or an address, without a port")
        String host,
    @Setting(value = "8420", max = 65_535) int port,
    @Nullable URI publicUrl) {
  public String localUrl() {
    return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /** The start of links for people, without a slash at its end. */
  public String linkBase() {
    return publicUrl == null ? localUrl() : publicUrl.toString().replaceAll("/+$", "");
  }
}
