package dev.countersign.model.binding;

import org.jspecify.annotations.Nullable;

/**
 * What a run's own transaction and connection were, which triggers may note in rows.
 *
 * @param beganMicros the transaction's {@code now()}, since 1970
 * @param endedMicros when its statements had finished
 * @param clientAddress null over a Unix socket, and in a binding that was stored without one
 */
public record SessionFacts(
    long beganMicros,
    long endedMicros,
    long transactionId,
    int processId,
    int clientPort,
    String login,
    @Nullable String clientAddress) {

  boolean isClientAddress(String value) {
    return clientAddress != null
        && (value.equals(clientAddress)
            || value.equals(clientAddress + "/32")
            || value.equals(clientAddress + "/128"));
  }

  SessionFacts withoutAddress() {
    return new SessionFacts(
        beganMicros, endedMicros, transactionId, processId, clientPort, login, null);
  }
}
