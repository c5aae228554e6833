package dev.countersign.testing;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A certificate for the loopback address, in a store that serves as key and as trust. */
public record SelfSigned(Path store) {
  /** The format demands one; the folder's permissions are what guard the key. */
  private static final String PASSWORD = "loopback";

  public static SelfSigned in(Path folder) throws IOException, InterruptedException {
    Path store = folder.resolve("broker.p12");
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
    String options =
        "-genkeypair -keyalg EC -dname CN=localhost -ext san=dns:localhost,ip:127.0.0.1 -storetype PKCS12";
    command.addAll(List.of(options.split(" ")));
    command.addAll(List.of("-storepass", PASSWORD, "-keystore", store.toString()));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (keytool.waitFor() != 0) {
      throw new IOException("keytool made no certificate: " + output);
    }
    return new SelfSigned(store);
  }

  /** Kafka's settings for a broker that serves it, and for a client that trusts it. */
  public Map<String, String> kafkaProperties() {
    Map<String, String> properties = new HashMap<>();
    for (String prefix : List.of("ssl.keystore.", "ssl.truststore.")) {
      properties.put(prefix + "location", store.toString());
      properties.put(prefix + "type", "PKCS12");
      properties.put(prefix + "password", PASSWORD);
    }
    return properties;
  }
}
