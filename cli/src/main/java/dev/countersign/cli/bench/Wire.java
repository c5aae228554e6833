package dev.countersign.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Locale;

/**
 * One kept-alive HTTP connection. It shares its cores with what it measures, so it does as little
 * as it can.
 */
final class Wire implements AutoCloseable {
  private static final String LENGTH = "content-length:";
  private static final int PATIENCE_MILLIS = 90_000;

  private final Socket socket;
  private final InputStream in;
  private final String headers;

  Wire(int port, String token) throws IOException {
    socket = new Socket(InetAddress.getByName("127.0.0.1"), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(PATIENCE_MILLIS);
    in = new BufferedInputStream(socket.getInputStream());
    headers =
        " HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer "
            + token
            + "\r\nContent-Type: application/json\r\nContent-Length: ";
  }

  /**
   * Sends a request such as {@code POST /v1/proposals}, with an ASCII body, and returns the
   * answer's body.
   */
  String call(String request, String body) throws IOException {
    socket
        .getOutputStream()
        .write((request + headers + body.length() + "\r\n\r\n" + body).getBytes(UTF_8));
    int length = -1;
    for (String line = line(); !line.isEmpty(); line = line()) {
      if (line.toLowerCase(Locale.ROOT).startsWith(LENGTH)) {
        length = Integer.parseInt(line.substring(LENGTH.length()).strip());
      }
    }
    if (length < 0) {
      throw new IOException("an answer has no Content-Length");
    }
    return new String(in.readNBytes(length), UTF_8);
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("the server closed the connection");
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
