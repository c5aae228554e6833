package dev.countersign.audit.log;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.model.Json;
import dev.countersign.store.RecordType;
import java.util.Optional;
import java.util.regex.Pattern;

/** The admin events on which reading the log depends. */
public final class LogEvents {
  /**
   * A regular expression for their actions. Such an event is kept whole on the chain's own topic,
   * and is never erased or pruned.
   */
  public static final String PERMANENT = "^(audit_.*|history_diverged|erase|prune|policy_apply)$";

  private static final Pattern PERMANENT_ACTION = Pattern.compile(PERMANENT);

  private LogEvents() {}

  public static boolean isPermanent(Event event) {
    return event.is(RecordType.ADMIN_EVENT) && PERMANENT_ACTION.matcher(event.action()).matches();
  }

  /**
   * The detail of an admin event that the operator or the auditor wrote. The reviewer's login may
   * write admin events too, but has no say over the log.
   */
  static <T> Optional<T> detail(JsonNode record, Class<T> type) {
    if (!record.path("recorded_by").asText().matches(".*_(operator|auditor)")) {
      return Optional.empty();
    }
    try {
      return Optional.ofNullable(Json.MAPPER.treeToValue(record.path("detail"), type));
    } catch (JsonProcessingException malformed) {
      return Optional.empty();
    }
  }
}
