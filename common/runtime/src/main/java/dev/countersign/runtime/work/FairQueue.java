package dev.countersign.runtime.work;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Hands out items lane by lane in turn, with at most a few of one lane out at a time, so that a
 * lane's flood waits behind itself.
 */
final class FairQueue<T> {
  /** An item that is out. Give it back with {@link #finish}. */
  record Turn<T>(String lane, T item) {}

  private static final class Lane<T> {
    final String name;
    final Deque<T> waiting = new ArrayDeque<>();
    int running;
    boolean inRotation;

    Lane(String name) {
      this.name = name;
    }
  }

  private final int concurrency;
  private final Map<String, Lane<T>> lanes = new HashMap<>();
  private final Deque<Lane<T>> rotation = new ArrayDeque<>();
  private boolean closed;

  FairQueue(int concurrency) {
    this.concurrency = concurrency;
  }

  synchronized void add(String laneName, T item) {
    Lane<T> lane = lanes.computeIfAbsent(laneName, Lane::new);
    lane.waiting.add(item);
    if (rejoin(lane)) {
      notify();
    }
  }

  /**
   * Gives back {@code finished}, if any, and waits for the next turn. Null once the queue is
   * closed.
   */
  synchronized @Nullable Turn<T> next(@Nullable Turn<T> finished) throws InterruptedException {
    if (finished != null) {
      finish(finished);
    }
    while (rotation.isEmpty() && !closed) {
      wait();
    }
    if (closed) {
      return null;
    }
    Lane<T> lane = rotation.remove();
    lane.inRotation = false;
    lane.running++;
    Turn<T> turn = new Turn<>(lane.name, lane.waiting.remove());
    rejoin(lane);
    if (!rotation.isEmpty()) {
      notify();
    }
    return turn;
  }

  private void finish(Turn<T> turn) {
    Lane<T> lane = Objects.requireNonNull(lanes.get(turn.lane()));
    lane.running--;
    if (lane.running == 0 && lane.waiting.isEmpty()) {
      lanes.remove(lane.name);
    }
    rejoin(lane);
  }

  private boolean rejoin(Lane<T> lane) {
    boolean ready = !lane.inRotation && !lane.waiting.isEmpty() && lane.running < concurrency;
    if (ready) {
      lane.inRotation = true;
      rotation.add(lane);
    }
    return ready;
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }
}
