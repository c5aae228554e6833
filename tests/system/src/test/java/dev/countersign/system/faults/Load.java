package dev.countersign.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.system.Client;
import dev.countersign.system.faults.Ledger.Write;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** An agent that keeps proposing, and repeats each request until it is accepted. */
final class Load implements AutoCloseable {
  private static final int MOST_WRITES = 600;

  private final List<Write> accepted = new CopyOnWriteArrayList<>();
  private final AtomicBoolean stopping = new AtomicBoolean();
  private final CompletableFuture<Void> running;

  Load(Client agent) {
    running =
        CompletableFuture.runAsync(
            () -> {
              while (!stopping.get()) {
                assertThat(accepted).hasSizeLessThan(MOST_WRITES * 3);
                Write write = Write.byRule();
                write.propose(agent, "");
                accepted.add(write);
                java.util.concurrent.locks.LockSupport.parkNanos(
                    Duration.ofMillis(accepted.size() < MOST_WRITES ? 40 : 400).toNanos());
              }
            },
            work -> new Thread(work).start());
  }

  void awaitMore(int count) {
    int wanted = accepted.size() + count;
    Ledger.soon("more proposals").until(() -> accepted.size() >= wanted || running.isDone());
  }

  /** Stops, and returns every write that was accepted. */
  List<Write> finish() {
    close();
    return accepted;
  }

  @Override
  public void close() {
    stopping.set(true);
    running.join();
  }
}
