package dev.countersign.system.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.countersign.audit.chain.Link;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.protocol.ApiKeys;

/**
 * A proxy that knows Kafka's frames, and gives its own port wherever the broker gives its address.
 */
final class KafkaProxy extends Proxy {
  private final String host;
  private final int brokerPort;
  private final Set<ApiKeys> lostRequests = ConcurrentHashMap.newKeySet();
  private final Set<ApiKeys> lostAnswers = ConcurrentHashMap.newKeySet();
  private final Set<ApiKeys> lost = ConcurrentHashMap.newKeySet();
  private final Map<Link, ApiKeys> awaitingAnswer = new ConcurrentHashMap<>();

  KafkaProxy(String host, int brokerPort) {
    super(host, brokerPort);
    this.host = host;
    this.brokerPort = brokerPort;
  }

  /** From now on the broker gets no such request. */
  void loseRequests(ApiKeys kind) {
    lostRequests.add(kind);
  }

  /** From now on the broker acts on such a request, but the client never hears of it. */
  void loseAnswers(ApiKeys kind) {
    lostAnswers.add(kind);
  }

  boolean hasLost(ApiKeys kind) {
    return lost.contains(kind);
  }

  @Override
  byte[] read(Link link, DataInputStream in, boolean isRequest) throws IOException {
    int length = in.readInt();
    ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
    in.readFully(frame.array(), Integer.BYTES, length);
    if (isRequest) {
      ApiKeys kind = ApiKeys.forId(frame.getShort());
      if (lostRequests.contains(kind)) {
        lose(link, kind);
      } else if (lostAnswers.contains(kind)) {
        awaitingAnswer.put(link, kind);
      }
      return frame.array();
    }
    if (awaitingAnswer.containsKey(link)) {
      lose(link, awaitingAnswer.get(link));
    }
    return new String(frame.array(), ISO_8859_1)
        .replace(address(brokerPort), address(port()))
        .getBytes(ISO_8859_1);
  }

  private void lose(Link link, ApiKeys kind) {
    link.stalled = true;
    lost.add(kind);
  }

  private String address(int port) {
    return host + new String(ByteBuffer.allocate(Integer.BYTES).putInt(port).array(), ISO_8859_1);
  }
}
