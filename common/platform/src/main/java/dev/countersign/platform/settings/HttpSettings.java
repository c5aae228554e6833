package dev.countersign.platform.settings;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where to listen.
 *
 * @param publicUrl where people reach the review page, if not at the listening address
 */
public record HttpSettings(String host, int port, @Nullable URI publicUrl) {
  public String localUrl() {
    return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /** The start of links for people, without a slash at its end. */
  public String linkBase() {
    return publicUrl == null ? localUrl() : publicUrl.toString().replaceAll("/+$", "");
  }
}
