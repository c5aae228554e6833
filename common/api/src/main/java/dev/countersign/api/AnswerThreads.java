package dev.countersign.api;

import dev.countersign.platform.Health;
import dev.countersign.platform.Loop;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Writes the answers of callers who have waited. One thread does it far more cheaply than a thread
 * each, but a slow client can block it, so another joins whenever the answers stop going out.
 */
final class AnswerThreads implements Executor, AutoCloseable {
  private static final int MOST_THREADS = 256;

  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          1,
          MOST_THREADS,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> {
            Thread thread = new Thread(task, "answering");
            thread.setDaemon(true);
            return thread;
          });
  private final Loop watch;
  private long answered = -1;
  private boolean idle;

  AnswerThreads(Health health) {
    threads.allowCoreThreadTimeOut(true);
    this.watch =
        new Loop("answering-watch", () -> Duration.ofMillis(idle ? 500 : 50), health, this::adjust);
  }

  void start() {
    watch.start();
  }

  @Override
  public void execute(Runnable answer) {
    threads.execute(answer);
  }

  private void adjust() {
    long before = answered;
    answered = threads.getCompletedTaskCount();
    idle = answered == before && threads.getActiveCount() == 0;
    if (threads.getQueue().isEmpty()) {
      threads.setCorePoolSize(1);
    } else if (answered == before) {
      threads.setCorePoolSize(Math.min(threads.getPoolSize() + 1, MOST_THREADS));
    }
  }

  @Override
  public void close() {
    watch.close();
  }
}
