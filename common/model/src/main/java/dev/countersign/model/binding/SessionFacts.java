package dev.countersign.model.binding;

/**
 * What a run's own transaction and connection were, which triggers may note in rows.
 *
 * @param beganMicros the transaction's {@code now()}, since 1970
 * @param endedMicros when its statements had finished
 */
public record SessionFacts(
    long beganMicros,
    long endedMicros,
    long transactionId,
    int processId,
    int clientPort,
    String login) {}
