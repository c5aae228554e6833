package dev.countersign.cli.bench;

import dev.countersign.model.Failure;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/** Clients that each make one write after another, for a set time. */
final class Load {
  /** One client's connection. */
  interface Writer extends AutoCloseable {
    /** Returns once the write to this account is committed, and throws if it is not. */
    void write(int account) throws IOException, SQLException;

    @Override
    void close() throws IOException, SQLException;
  }

  @FunctionalInterface
  interface Connector {
    Writer connect() throws IOException, SQLException;
  }

  /** What a load achieved. */
  record Result(long writes, double perSecond, double p50Millis, double p99Millis) {}

  private Load() {}

  static Result run(Connector connector, int clients, Duration length)
      throws IOException, SQLException, InterruptedException {
    List<Writer> writers = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      for (int i = 0; i < clients; i++) {
        writers.add(connector.connect());
      }
      long began = System.nanoTime();
      LongStream.Builder all = LongStream.builder();
      for (Future<long[]> client :
          threads.invokeAll(
              writers.stream().map(writer -> client(writer, began + length.toNanos())).toList())) {
        LongStream.of(client.get()).forEach(all);
      }
      double seconds = (System.nanoTime() - began) / 1e9;
      long[] nanos = all.build().sorted().toArray();
      return new Result(
          nanos.length,
          nanos.length / seconds,
          nanos[nanos.length / 2] / 1e6,
          nanos[(int) (nanos.length * 0.99)] / 1e6);
    } catch (ExecutionException e) {
      throw Failure.refused("A write failed, so there is no figure: " + e.getMessage());
    } finally {
      threads.shutdownNow();
      for (Writer writer : writers) {
        writer.close();
      }
    }
  }

  private static Callable<long[]> client(Writer writer, long deadline) {
    return () -> {
      LongStream.Builder nanos = LongStream.builder();
      long now = System.nanoTime();
      do {
        long began = now;
        writer.write(1 + ThreadLocalRandom.current().nextInt(Bench.ACCOUNTS));
        now = System.nanoTime();
        nanos.add(now - began);
      } while (now < deadline && !Thread.currentThread().isInterrupted());
      return nanos.build().toArray();
    };
  }
}
