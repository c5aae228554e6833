package dev.countersign.embedded;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A certificate for the loopback address, in a store that serves as key and as trust. */
record SelfSigned(Path store) {
  /** The format demands one; the folder's permissions are what guard the key. */
  private static final String PASSWORD = "loopback";

  static SelfSigned in(Path folder) {
    Path store = folder.resolve("broker.p12");
    if (!Files.exists(store)) {
      String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
      Programs.Result made =
          Programs.run(
              List.of(
                  keytool,
                  "-genkeypair",
                  "-keyalg",
                  "EC",
                  "-validity",
                  "3650",
                  "-dname",
                  "CN=localhost",
                  "-ext",
                  "san=dns:localhost,ip:" + Ports.LOOPBACK,
                  "-storetype",
                  "PKCS12",
                  "-storepass",
                  PASSWORD,
                  "-keystore",
                  store.toString()));
      if (!made.ok()) {
        throw new LocalServerException("keytool made no certificate: " + made.output());
      }
    }
    return new SelfSigned(store);
  }

  Map<String, String> keyProperties() {
    return properties("ssl.keystore.");
  }

  Map<String, String> trustProperties() {
    return properties("ssl.truststore.");
  }

  private Map<String, String> properties(String prefix) {
    return Map.of(
        prefix + "location",
        store.toString(),
        prefix + "type",
        "PKCS12",
        prefix + "password",
        PASSWORD);
  }
}
