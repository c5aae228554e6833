package dev.countersign.cli;

import com.sun.net.httpserver.HttpServer;
import dev.countersign.platform.Resources;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/**
 * Runs the client commands against a canned answer, so that bin/countersign can have the JVM
 * archive the classes that they load.
 */
public final class ClientWarmUp {
  private static final int OK = 200;

  private ClientWarmUp() {}

  public static void main(String[] args) throws IOException {
    byte[] answer =
        Resources.text(ClientWarmUp.class, "warm-up.json").getBytes(StandardCharsets.UTF_8);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(OK, answer.length);
          exchange.getResponseBody().write(answer);
          exchange.close();
        });
    server.start();
    try {
      Map<String, String> environment =
          Map.of(
              "COUNTERSIGN_URL",
              "http://127.0.0.1:" + server.getAddress().getPort(),
              "COUNTERSIGN_TOKEN",
              "none");
      for (String command :
          List.of(
              "pending",
              "pending --json",
              "show 0",
              "propose x",
              "query x",
              "check x",
              "catalog",
              "approve 0 --digest 0")) {
        Main.run(List.of(command.split(" ")), environment, System.in, System.out, System.err);
      }
    } finally {
      server.stop(0);
    }
  }
}
