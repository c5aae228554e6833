package dev.countersign.embedded;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** Ports on the loopback address, which is the only one that local servers listen on. */
public final class Ports {
  public static final String LOOPBACK = "127.0.0.1";

  private Ports() {}

  /** A port that nothing listens on at this moment. */
  public static int free() {
    try {
      return bind(0);
    } catch (IOException e) {
      throw new LocalServerException("No port is free on " + LOOPBACK + ": " + e.getMessage(), e);
    }
  }

  public static boolean isFree(int port) {
    try {
      return bind(port) == port;
    } catch (IOException busy) {
      return false;
    }
  }

  private static int bind(int port) throws IOException {
    try (ServerSocket probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(new InetSocketAddress(LOOPBACK, port));
      return probe.getLocalPort();
    }
  }
}
