package dev.countersign.platform.settings;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.model.Failure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads countersign.yaml. Every fault is a usage {@link Failure} that gives its line. */
public final class SettingsFile {
  /** The sections that can hold a secret which only some processes have. */
  public enum Part {
    KAFKA,
    GATEWAY,
    REVIEWER;

    private List<String> paths() {
      return switch (this) {
        case KAFKA -> List.of("kafka.properties");
        case GATEWAY -> List.of("auth.gateway");
        case REVIEWER -> List.of("auth.oidc", "webhooks");
      };
    }
  }

  private SettingsFile() {}

  public static Settings load(Home home) {
    return load(home, EnumSet.allOf(Part.class));
  }

  /** A part that is not {@code needed} is left out if one of its variables is unset. */
  public static Settings load(Home home, Set<Part> needed) {
    if (Files.notExists(home.settingsFile())) {
      throw Failure.usage(
          "There is no "
              + home.settingsFile()
              + ". Run `countersign init --database ADMIN_URL` to make one, or name another folder with --home.");
    }
    return load(home.settingsFile(), home.environment(), needed);
  }

  /** Reads any file as settings, such as a draft of the policy. */
  public static Settings load(Path file, Map<String, String> environment, Set<Part> needed) {
    Node root =
        YamlSource.parse(file.toString(), TextFile.read(file))
            .filter(node -> !node.getTag().equals(Tag.NULL))
            .orElseThrow(
                () ->
                    Failure.usage(
                        file
                            + " is empty. It needs at least database.url; delete it and `countersign init` writes a new one."));
    Set<String> optional =
        Arrays.stream(Part.values())
            .filter(part -> !needed.contains(part))
            .flatMap(part -> part.paths().stream())
            .collect(Collectors.toSet());
    SettingsTree tree = new SettingsTree(file.toString(), new Variables(environment), optional);
    Home home = new Home(file.toAbsolutePath().resolveSibling(""), environment);
    JsonNode given = tree.read(root);
    HomePort.HTTP.chosen(home).ifPresent(port -> fillIn(given, "http", "port", port));
    HomePort.BROKER.chosen(home).ifPresent(port -> fillIn(given, "kafka", "embedded_port", port));
    return new SettingsBinder(home.folder(), BrokerSignIn.of(home).orElse(null))
        .bind(given, Settings.class, tree::fault);
  }

  /**
   * Sets a key that the file leaves empty. A malformed section is left for the binder to refuse.
   */
  private static void fillIn(JsonNode given, String section, String key, int value) {
    if (given instanceof ObjectNode file) {
      if (SectionDeserializer.isEmpty(file.path(section))) {
        file.putObject(section);
      }
      if (file.get(section) instanceof ObjectNode keys
          && SectionDeserializer.isEmpty(keys.path(key))) {
        keys.put(key, Integer.toString(value));
      }
    }
  }
}
