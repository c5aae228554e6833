package dev.countersign.system.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.countersign.embedded.Ports;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Stands between one service and one of the test's servers, and stops traffic where it is told. */
class Proxy implements AutoCloseable {
  /** One client's connection, and its counterpart at the server. */
  static final class Link {
    private final Socket client;
    private final Socket server;
    volatile boolean stalled;

    Link(Socket client, Socket server) throws IOException {
      this.client = client;
      this.server = server;
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
    }

    void close() {
      try (Socket first = client;
          Socket second = server) {
        stalled = false;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private volatile boolean held;
  private volatile String trigger;

  Proxy(String host, int port) {
    try {
      listener = new ServerSocket(0, 100, InetAddress.getByName(Ports.LOOPBACK));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    background(() -> accept(host, port));
  }

  final int port() {
    return listener.getLocalPort();
  }

  /** Passes nothing either way, and closes nothing, until {@link #release}. */
  final void hold() {
    held = true;
  }

  /** Holds from the first request that has this text, which is not passed on. */
  final void holdAt(String text) {
    trigger = text;
  }

  final boolean isHeld() {
    return held;
  }

  final void release() {
    trigger = null;
    held = false;
  }

  /** Drops every connection with whatever it held. New ones work. */
  final void cut() {
    links.forEach(Link::close);
    release();
  }

  @Override
  public final void close() {
    hold();
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    links.forEach(Link::close);
  }

  /** The next piece to pass on. */
  byte[] read(Link link, DataInputStream in, boolean isRequest) throws IOException {
    byte[] buffer = new byte[1 << 16];
    int length = in.read(buffer);
    if (length < 0) {
      throw new java.io.EOFException();
    }
    String awaited = trigger;
    if (isRequest
        && awaited != null
        && new String(buffer, 0, length, ISO_8859_1).contains(awaited)) {
      hold();
    }
    return Arrays.copyOf(buffer, length);
  }

  private void accept(String host, int port) {
    while (!listener.isClosed()) {
      try {
        connect(listener.accept(), host, port);
      } catch (IOException closed) {
        return;
      }
    }
  }

  /** While the server is down, the client is hung up on. */
  private void connect(Socket client, String host, int port) throws IOException {
    try {
      Link link = new Link(client, new Socket(host, port));
      links.add(link);
      background(() -> pump(link, link.client, link.server));
      background(() -> pump(link, link.server, link.client));
    } catch (IOException refused) {
      client.close();
    }
  }

  private void pump(Link link, Socket from, Socket to) {
    try {
      DataInputStream in = new DataInputStream(from.getInputStream());
      OutputStream out = to.getOutputStream();
      while (true) {
        byte[] piece = read(link, in, from == link.client);
        while ((held || link.stalled) && !to.isClosed() && !listener.isClosed()) {
          Thread.sleep(5);
        }
        if (listener.isClosed()) {
          throw new java.io.EOFException();
        }
        out.write(piece);
      }
    } catch (IOException | InterruptedException ended) {
      link.close();
      links.remove(link);
    }
  }

  private static void background(Runnable work) {
    Thread thread = new Thread(work, "proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
