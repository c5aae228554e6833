package dev.countersign.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

class ComposeFileTest {
  @Test
  void onlyTheAuditorAndTheJobThatMakesItHaveThePrivateAuditKey() throws IOException {
    Object yaml = new Yaml().load(Files.readString(Path.of("../../compose/compose.yaml")));
    JsonNode file = Json.MAPPER.valueToTree(yaml);
    assertThat(file.get("services").properties())
        .filteredOn(service -> service.getValue().path("volumes").toString().contains("audit-key:"))
        .extracting(Map.Entry::getKey)
        .containsExactlyInAnyOrder("init", "auditor");
  }
}
