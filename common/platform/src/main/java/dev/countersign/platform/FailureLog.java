package dev.countersign.platform;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import dev.countersign.model.Failure;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one place to which unexpected failures go. Each is logged with its cause, at most once a
 * minute, and {@code /health} names it for a while.
 */
final class FailureLog {
  private static final Logger LOG = LoggerFactory.getLogger(FailureLog.class);
  private static final Duration NAMED_FOR = Duration.ofSeconds(15);

  /** A name that quotes no value, and whether the failure would stop any work and not just this. */
  record Cause(String name, boolean general) {}

  private final Cache<String, Boolean> logged;
  private final Cache<Cause, Boolean> recent;

  FailureLog(Ticker ticker) {
    logged = expiring(ticker, Duration.ofMinutes(1));
    recent = expiring(ticker, NAMED_FOR);
  }

  private static <K> Cache<K, Boolean> expiring(Ticker ticker, Duration after) {
    return Caffeine.newBuilder().ticker(ticker).expireAfterWrite(after).maximumSize(1000).build();
  }

  void report(String what, Throwable failure) {
    Cause cause = causeOf(failure);
    recent.put(cause, true);
    // One lost server fails every kind of work at once.
    String line = isLostConnection(failure) ? "connection" : what + cause.name();
    if (logged.asMap().putIfAbsent(line, true) != null) {
      return;
    }
    if (failure instanceof Failure || isLostConnection(failure)) {
      LOG.warn("{} failed ({}): {}", what, cause.name(), failure.getMessage());
    } else {
      LOG.error("{} failed ({})", what, cause.name(), failure);
    }
  }

  Set<Cause> recent() {
    return Set.copyOf(recent.asMap().keySet());
  }

  /** Whether a server could not be reached, or went away. */
  static boolean isLostConnection(Throwable failure) {
    return failure instanceof RetriableException
        || (failure instanceof SQLException sql
            && Objects.requireNonNullElse(sql.getSQLState(), "08").matches("08.*|57P.*|25P03"));
  }

  static Cause causeOf(Throwable failure) {
    Throwable root = failure;
    for (Throwable link :
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16).toList()) {
      if (link instanceof SQLException sql && sql.getSQLState() != null) {
        return ofSqlState(sql.getSQLState());
      }
      root = link;
    }
    boolean general =
        root instanceof KafkaStorageException
            || root instanceof AuthorizationException
            || root instanceof AuthenticationException;
    return new Cause(root.getClass().getSimpleName(), general);
  }

  /** The general ones are those that only an operator can mend, and that no agent can cause. */
  private static Cause ofSqlState(String state) {
    return switch (state) {
      case "53100" -> new Cause("disk_full", true);
      case "53200" -> new Cause("out_of_memory", false);
      case "53300" -> new Cause("too_many_connections", false);
      case "58030" -> new Cause("io_error", true);
      case "XX001", "XX002" -> new Cause("data_corrupted", true);
      case "42501" -> new Cause("insufficient_privilege", true);
      case "28000", "28P01" -> new Cause("login_refused", true);
      default -> new Cause("sqlstate_" + state, false);
    };
  }
}
