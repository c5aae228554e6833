package dev.countersign.platform.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.store.DatabaseUrl;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** docs/settings.md must have a row for each key, with its default, and no other rows. */
class SettingsReferenceTest {
  private static final String REQUIRED = "required";
  private static final String IN_WORDS = "optional, with its default in words";

  /** Records that the file writes as one value, and not as a section. */
  private static final Set<Class<?>> VALUES =
      Set.of(DatabaseUrl.class, QualifiedName.class, ColumnName.class);

  @Test
  void theReferenceHasExactlyTheKeysAndTheirDefaults() throws IOException {
    Map<String, String> declared = new TreeMap<>();
    collect(Settings.class, "", declared);
    Map<String, String> documented = documented();

    assertThat(difference(declared, documented)).as("only in the code").isEmpty();
    assertThat(difference(documented, declared)).as("only in the manual").isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"settings.md", "identity.md", "mcp.md"})
  void everyExampleLoads(String page, @TempDir Path folder) throws IOException {
    assertThat(Manual.examples(Manual.page(page)))
        .isNotEmpty()
        .allSatisfy(
            example ->
                assertThatCode(() -> Manual.load(example, folder)).doesNotThrowAnyException());
  }

  private static Map<String, String> difference(Map<String, String> all, Map<String, String> less) {
    Map<String, String> left = new TreeMap<>(all);
    less.forEach(left::remove);
    return left;
  }

  private static void collect(Class<?> section, String path, Map<String, String> keys) {
    for (SettingKey key : SettingKey.of(section)) {
      String name = SettingsTree.child(path, key.name());
      Type type = key.component().getGenericType();
      if (type instanceof ParameterizedType container) {
        type = container.getActualTypeArguments()[key.isMap() ? 1 : 0];
      }
      if (type instanceof Class<?> inner && inner.isRecord() && !VALUES.contains(inner)) {
        collect(inner, key.isMap() ? name + ".NAME" : name, keys);
      } else if (!key.defaultText().isEmpty()) {
        keys.put(name, (key.isList() ? "`[%s]`" : "`%s`").formatted(key.defaultText()));
      } else {
        keys.put(name, key.isNullable() || key.isList() || key.isMap() ? IN_WORDS : REQUIRED);
      }
    }
  }

  /** The rows of each table whose first column is Key, under a heading that names their section. */
  private static Map<String, String> documented() throws IOException {
    Map<String, String> keys = new TreeMap<>();
    String section = "";
    boolean inKeys = false;
    for (String line : Manual.page("settings.md").lines().toList()) {
      inKeys = line.startsWith("| Key |") || (inKeys && line.startsWith("|"));
      if (line.startsWith("#")) {
        section = line.replaceAll("[#` ]", "");
      } else if (inKeys && line.startsWith("| `")) {
        String[] cells = line.split(" *\\| *", -1);
        String given = cells[2].startsWith("`") || cells[2].equals(REQUIRED) ? cells[2] : IN_WORDS;
        for (String key : cells[1].replace("`", "").split(", ", -1)) {
          keys.put(section + "." + key, given);
        }
      }
    }
    return keys;
  }
}
