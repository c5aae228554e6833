package dev.countersign.cli.shell;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C and SIGTERM into an interrupt of the command, and waits for it to finish. */
public final class Signals {
  private static final int PATIENCE_SECONDS = 60;

  private final Thread command = Thread.currentThread();
  private final CompletableFuture<Integer> status = new CompletableFuture<>();

  public void catchThem() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::drain, "drain"));
  }

  public void exit(int exitStatus) {
    status.complete(exitStatus);
    System.exit(exitStatus);
  }

  private void drain() {
    if (!status.isDone()) {
      command.interrupt();
      Runtime.getRuntime()
          .halt(status.completeOnTimeout(1, PATIENCE_SECONDS, TimeUnit.SECONDS).join());
    }
  }
}
