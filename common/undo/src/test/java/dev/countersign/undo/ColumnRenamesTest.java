package dev.countersign.undo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnRenamesTest {
  @ParameterizedTest
  @CsvSource({
    "id a b, id a c, b>c",
    "id a b, id x y new, a>x b>y",
    "id a b, id - c, b>c",
    "id a b, id a - c, ''",
    "id a b, id a, ''",
    // After a dump and a restore, a dropped column leaves no gap.
    "id a b, id b c, ''",
    "id a b, id b a, ''"
  })
  void aColumnIsKnownByItsPosition(String recorded, String positions, String expected) {
    List<String> now = Stream.of(positions.split(" ")).map(each -> each.replace("-", "")).toList();
    assertThat(
            new TreeMap<>(ColumnRenames.align(List.of(recorded.split(" ")), now))
                .entrySet().stream()
                    .map(each -> each.getKey() + ">" + each.getValue())
                    .collect(Collectors.joining(" ")))
        .isEqualTo(expected);
  }
}
