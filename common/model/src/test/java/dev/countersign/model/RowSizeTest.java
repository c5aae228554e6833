package dev.countersign.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class RowSizeTest {
  @Test
  void theSizeOfARowIsThatOfItsJson() {
    List<String> pieces = List.of("a", "\"", "\\", "\n", "\u0001", "\u007f", "é", "€", "😀", "/");
    Random random = new Random(13);
    for (int round = 0; round < 500; round++) {
      Map<String, String> cells = new HashMap<>();
      for (int column = random.nextInt(4); column > 0; column--) {
        String text =
            random
                .ints(random.nextInt(8), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
        cells.put(text + column, random.nextBoolean() ? text : null);
      }
      Row row = Row.of(cells);
      assertThat(row.jsonBytes())
          .as(cells.toString())
          .isEqualTo(Json.write(row).getBytes(StandardCharsets.UTF_8).length);
    }
  }
}
