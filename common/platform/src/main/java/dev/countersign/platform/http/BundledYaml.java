package dev.countersign.platform.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;

/** Reads a YAML file from Countersign's own jars as JSON. Unlike Jackson, it follows anchors. */
public final class BundledYaml {
  private BundledYaml() {}

  public static JsonNode read(Class<?> neighbour, String name) {
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    try (InputStream in = neighbour.getResourceAsStream(name)) {
      return Json.MAPPER.valueToTree(new Yaml(options).load(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
