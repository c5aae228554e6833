package dev.countersign.proposer.statement;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.jspecify.annotations.Nullable;

/** Whether whoever sent a request is still there to be answered, and for how long. */
public final class ClientDeadline {
  private final @Nullable SocketChannel channel;
  private final long startNanos = System.nanoTime();
  private final Duration allowed;

  private ClientDeadline(@Nullable SocketChannel channel, Duration allowed) {
    this.channel = channel;
    this.allowed = allowed;
  }

  public static ClientDeadline of(HttpServletRequest request) {
    Object transport =
        ServletContextRequest.getServletContextRequest(request)
            .getConnectionMetaData()
            .getConnection()
            .getEndPoint()
            .getTransport();
    return new ClientDeadline(
        transport instanceof SocketChannel socket ? socket : null,
        ChronoUnit.FOREVER.getDuration());
  }

  public ClientDeadline atMost(Duration time) {
    return new ClientDeadline(channel, time);
  }

  public Duration remaining() {
    Duration left = allowed.minusNanos(System.nanoTime() - startNanos);
    return left.isNegative() ? Duration.ZERO : left;
  }

  boolean hasRunOut() {
    return remaining().isZero() || (channel != null && isClosed(channel));
  }

  /**
   * Jetty does not watch a connection while it handles a request. A socket that is readable with
   * nothing to read has ended; this consumes nothing, so a pipelined request is safe.
   */
  private static boolean isClosed(SocketChannel channel) {
    try (Selector selector = Selector.open()) {
      channel.register(selector, SelectionKey.OP_READ);
      return selector.selectNow() > 0 && channel.socket().getInputStream().available() == 0;
    } catch (IOException e) {
      return true;
    }
  }
}
