package dev.countersign.platform;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which dependencies and services work. Reading it costs nothing, so a refusal can be quick. */
public final class Health {
  public static final String POSTGRES = "postgresql";
  public static final String KAFKA = "kafka";

  /** Down until every service of the process has started. */
  public static final String SERVICES = "services";

  private static final Logger LOG = LoggerFactory.getLogger(Health.class);

  private final Map<String, Boolean> parts =
      new ConcurrentHashMap<>(Map.of(POSTGRES, true, KAFKA, true, SERVICES, false));

  private final List<Database> pools = new CopyOnWriteArrayList<>();

  private final FailureLog failures;

  public Health() {
    this(Ticker.systemTicker());
  }

  Health(Ticker ticker) {
    failures = new FailureLog(ticker);
  }

  /**
   * Logs an unexpected failure, and names it for a while. A server that is known to be down has
   * been logged already, so each lost connection to it is not.
   *
   * @param what the work that failed, without any of a user's text
   */
  public void failed(String what, Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (FailureLog.isLostConnection(cause)
        && !isUp(cause instanceof SQLException ? POSTGRES : KAFKA)) {
      LOG.debug("{} met an outage", what, cause);
    } else {
      failures.report(what, cause);
    }
  }

  /** The causes of the last seconds' unexpected failures. */
  public List<String> recentFailures() {
    return failures.recent().stream().map(FailureLog.Cause::name).sorted().toList();
  }

  /** Has the pool's work fail, rather than hang, whenever PostgreSQL is found to be down. */
  public Database guard(Database pool) {
    pools.add(pool);
    return pool;
  }

  public void up(String part) {
    if (Boolean.FALSE.equals(parts.put(part, true)) && !part.equals(SERVICES)) {
      LOG.info("{} works again", part);
    }
  }

  /** {@code why} goes to the log alone, once. */
  public void down(String part, String why) {
    if (!Boolean.FALSE.equals(parts.put(part, false)) && !part.equals(SERVICES)) {
      LOG.warn("{} is down: {}", part, why);
      if (part.equals(POSTGRES)) {
        pools.forEach(Database::abandon);
      }
    }
  }

  public boolean isUp(String part) {
    return parts.getOrDefault(part, false);
  }

  /** Throws {@code unavailable} unless the part works. */
  public void require(String part) {
    if (!isUp(part)) {
      throw new Refusal(
          Reason.UNAVAILABLE,
          part.equals(SERVICES)
              ? "Countersign is starting or stopping."
              : "Countersign cannot reach " + part + ".",
          "Nothing was recorded. Send the same request again in a few seconds.");
    }
  }

  /**
   * A recent failure that would stop any work, such as a full disk, counts as a part that is down.
   */
  public SortedMap<String, Boolean> parts() {
    SortedMap<String, Boolean> all = new TreeMap<>(parts);
    failures.recent().stream()
        .filter(FailureLog.Cause::general)
        .forEach(cause -> all.put(cause.name(), false));
    return all;
  }
}
