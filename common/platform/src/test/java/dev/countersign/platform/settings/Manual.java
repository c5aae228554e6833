package dev.countersign.platform.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the pages under docs/, so that tests can hold them to the code. */
public final class Manual {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```yaml\n(.*?)```");
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  private Manual() {}

  public static String page(String name) throws IOException {
    return Files.readString(Path.of("..", "..", "docs", name));
  }

  public static List<String> examples(String text) {
    return EXAMPLE.matcher(text).results().map(found -> found.group(1)).toList();
  }

  /**
   * Loads an example as countersign.yaml, with a database if it has none, and its variables set.
   */
  public static Settings load(String example, Path folder) throws IOException {
    Map<String, String> environment =
        VARIABLE
            .matcher(example)
            .results()
            .collect(
                Collectors.toMap(
                    found -> found.group(1), found -> "https://value.example", (a, b) -> a));
    Home home = new Home(folder, environment);
    Files.writeString(
        home.settingsFile(),
        example.contains("database:")
            ? example
            : example + "\ndatabase: {url: 'postgresql://db/shop'}");
    return SettingsFile.load(home);
  }
}
