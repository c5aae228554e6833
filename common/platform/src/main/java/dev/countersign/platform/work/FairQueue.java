package dev.countersign.platform.work;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A queue that serves its lanes round-robin, and lets each lane have only a few turns under way at
 * once. So a workspace that floods it delays only its own proposals.
 */
final class FairQueue<T> {
  private static final int LARGEST_TURN = 32;

  /**
   * Items of one lane that a worker has taken. They use one of the lane's slots until that worker
   * next calls {@link #next}.
   */
  record Turn<T>(String lane, List<T> items) {}

  private static final class Lane<T> {
    final String name;
    final Deque<T> waiting = new ArrayDeque<>();
    int running;
    boolean inRotation;

    Lane(String name) {
      this.name = name;
    }
  }

  private final ToIntFunction<String> concurrency;
  private final BiPredicate<T, T> together;
  private final Map<String, Lane<T>> lanes = new HashMap<>();
  private final Deque<Lane<T>> rotation = new ArrayDeque<>();

  /** The worker that ran last is woken first, for its connection and caches are still warm. */
  private final Deque<Thread> idle = new ArrayDeque<>();

  private boolean closed;

  /**
   * {@code concurrency} gives each lane's number of slots. A turn takes a lane's first item, and
   * those directly behind it that go {@code together} with it.
   */
  FairQueue(ToIntFunction<String> concurrency, BiPredicate<T, T> together) {
    this.together = together;
    this.concurrency = concurrency;
  }

  /** Puts an item back at the front of its lane. */
  synchronized void addFirst(String laneName, T item) {
    Lane<T> lane = lanes.computeIfAbsent(laneName, Lane::new);
    lane.waiting.addFirst(item);
    wake(lane);
  }

  synchronized void add(String laneName, T item) {
    Lane<T> lane = lanes.computeIfAbsent(laneName, Lane::new);
    lane.waiting.add(item);
    wake(lane);
  }

  private void wake(Lane<T> lane) {
    if (rejoin(lane)) {
      LockSupport.unpark(idle.poll());
    }
  }

  /**
   * Gives back {@code finished}, if any, and waits for the next turn. Null once the queue is
   * closed.
   */
  @Nullable Turn<T> next(@Nullable Turn<T> finished) throws InterruptedException {
    for (Turn<T> toGiveBack = finished; ; toGiveBack = null) {
      synchronized (this) {
        if (toGiveBack != null) {
          finish(toGiveBack);
        }
        idle.remove(Thread.currentThread());
        if (Thread.interrupted()) {
          throw new InterruptedException();
        } else if (closed) {
          return null;
        } else if (!rotation.isEmpty()) {
          return take();
        }
        idle.push(Thread.currentThread());
      }
      LockSupport.park(this);
    }
  }

  private Turn<T> take() {
    Lane<T> lane = rotation.remove();
    lane.inRotation = false;
    lane.running++;
    List<T> items = new ArrayList<>(List.of(lane.waiting.remove()));
    while (items.size() < LARGEST_TURN
        && !lane.waiting.isEmpty()
        && together.test(items.get(0), lane.waiting.element())) {
      items.add(lane.waiting.remove());
    }
    Turn<T> turn = new Turn<>(lane.name, items);
    rejoin(lane);
    if (!rotation.isEmpty()) {
      LockSupport.unpark(idle.poll());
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
    boolean ready =
        !lane.inRotation
            && !lane.waiting.isEmpty()
            && lane.running < concurrency.applyAsInt(lane.name);
    if (ready) {
      lane.inRotation = true;
      rotation.add(lane);
    }
    return ready;
  }

  synchronized void close() {
    closed = true;
    idle.forEach(LockSupport::unpark);
  }
}
