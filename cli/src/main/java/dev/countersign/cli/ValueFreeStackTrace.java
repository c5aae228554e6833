package dev.countersign.cli;

import ch.qos.logback.classic.pattern.ThrowableHandlingConverter;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import dev.countersign.model.Failure;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * Logs an exception's types and frames. Its message can quote the value that it choked on, so that
 * is shown only for kinds that never do, or when COUNTERSIGN_DEBUG is set.
 */
public final class ValueFreeStackTrace extends ThrowableHandlingConverter {
  private static final int MOST_CAUSES = 8;
  private static final int MOST_FRAMES = 25;

  /**
   * Connections, transaction state, logins, rollbacks, rights and names, resources, and the server.
   */
  private static final Pattern STATES_WITHOUT_VALUES =
      Pattern.compile("(08|25|28|3D|3F|40|42|53|55|57|58)...");

  private final boolean everything = System.getenv("COUNTERSIGN_DEBUG") != null;

  @Override
  public String convert(ILoggingEvent event) {
    StringBuilder text = new StringBuilder();
    Throwable next =
        event.getThrowableProxy() instanceof ThrowableProxy proxy ? proxy.getThrowable() : null;
    for (int depth = 0; next != null && depth < MOST_CAUSES; depth++, next = next.getCause()) {
      text.append(depth == 0 ? "" : "Caused by: ").append(next.getClass().getName());
      if (next instanceof SQLException sql) {
        text.append(" (SQLSTATE ").append(sql.getSQLState()).append(')');
      }
      if (everything || quotesNoValue(next)) {
        text.append(": ").append(String.valueOf(next.getMessage()).replace('\n', ' '));
      }
      text.append('\n');
      Arrays.stream(next.getStackTrace())
          .limit(MOST_FRAMES)
          .forEach(frame -> text.append("\tat ").append(frame).append('\n'));
    }
    return text.toString();
  }

  private static boolean quotesNoValue(Throwable failure) {
    return failure instanceof SQLException sql
        ? STATES_WITHOUT_VALUES.matcher(String.valueOf(sql.getSQLState())).matches()
        : failure instanceof Failure
            || failure instanceof NullPointerException
            || failure instanceof LinkageError
            || failure instanceof org.apache.kafka.common.errors.ApiException
            || failure.getClass() == java.io.IOException.class
            || failure instanceof java.nio.file.FileSystemException
            || failure instanceof java.net.SocketException;
  }
}
