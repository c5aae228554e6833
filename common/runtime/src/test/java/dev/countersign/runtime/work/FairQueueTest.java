package dev.countersign.runtime.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FairQueueTest {
  @Test
  void aFloodWaitsBehindItself() throws InterruptedException {
    FairQueue<String> queue = new FairQueue<>(2);
    List.of("a1", "a2", "a3", "a4", "b1").forEach(item -> queue.add(item.substring(0, 1), item));
    FairQueue.Turn<String> first = queue.next(null);
    assertThat(List.of(first.item(), queue.next(null).item(), queue.next(null).item()))
        .containsExactly("a1", "b1", "a2");

    queue.add("c", "c1");
    assertThat(queue.next(null).item()).isEqualTo("c1");
    assertThat(queue.next(first).item()).isEqualTo("a3");
    queue.close();
    assertThat(queue.next(null)).isNull();
  }
}
