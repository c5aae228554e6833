package dev.countersign.platform.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FairQueueTest {
  @Test
  void aFloodWaitsBehindItself() throws InterruptedException {
    FairQueue<String> queue = new FairQueue<>(lane -> 2, (one, other) -> false);
    List.of("a1", "a2", "a3", "a4", "b1").forEach(item -> queue.add(item.substring(0, 1), item));
    FairQueue.Turn<String> first = queue.next(null);
    assertThat(
            List.of(
                first.items().get(0),
                queue.next(null).items().get(0),
                queue.next(null).items().get(0)))
        .containsExactly("a1", "b1", "a2");

    queue.add("c", "c1");
    assertThat(queue.next(null).items().get(0)).isEqualTo("c1");
    assertThat(queue.next(first).items().get(0)).isEqualTo("a3");
    queue.close();
    assertThat(queue.next(null)).isNull();
  }

  @Test
  void neighboursThatGoTogetherShareATurn() throws InterruptedException {
    FairQueue<String> queue =
        new FairQueue<>(lane -> 1, (one, other) -> one.length() == other.length());
    List.of("a", "b", "long", "c").forEach(item -> queue.add("lane", item));
    FairQueue.Turn<String> first = queue.next(null);
    assertThat(first.items()).containsExactly("a", "b");
    queue.addFirst("lane", "again");
    assertThat(queue.next(first).items()).containsExactly("again");
  }
}
