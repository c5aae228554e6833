package dev.countersign.platform.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WriteCombinerTest {
  private final List<List<String>> written = new CopyOnWriteArrayList<>();

  private List<String> write(List<String> items) throws SQLException {
    if (items.contains("bad")) {
      throw new SQLException("bad data", "22000");
    }
    written.add(items);
    return items.stream().map(item -> item + "!").toList();
  }

  @Test
  void aBatchThatNeverFillsIsStillWritten() {
    try (var combiner = new WriteCombiner<>("test", String::length, this::write, () -> 100)) {
      combiner.start();
      assertThat(combiner.submit("a").join()).isEqualTo("a!");
    }
  }

  @Test
  void oneBadItemFailsAlone() {
    try (var combiner = new WriteCombiner<>("test", String::length, this::write)) {
      List<CompletableFuture<String>> results =
          new ArrayList<>(Stream.of("a", "bad", "b").map(combiner::submit).toList());
      combiner.start();
      assertThatThrownBy(results.remove(1)::join).hasRootCauseMessage("bad data");
      assertThat(results.stream().map(CompletableFuture::join)).containsExactly("a!", "b!");
    }
  }

  @Test
  void whatIsWaitingIsWrittenTogetherAndCloseLosesNothing() {
    try (var combiner = new WriteCombiner<>("test", String::length, this::write)) {
      Stream.of("a", "b", "c").forEach(combiner::submit);
    }
    assertThat(written).containsExactly(List.of("a", "b", "c"));
  }
}
