package dev.countersign.audit.log;

import dev.countersign.audit.chain.CanonicalJson;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.chain.Link;
import dev.countersign.audit.chain.SigningKey;
import dev.countersign.audit.chain.TrustedKeys;
import dev.countersign.model.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Builds a signed chain for tests. */
final class SeededLog {
  static final SigningKey KEY = SigningKey.generate();
  static final TrustedKeys KEYS = new TrustedKeys(List.of(KEY.publicKey()));

  final List<Event> events = new ArrayList<>();

  static SeededLog of(Random random, int size) {
    SeededLog log = new SeededLog();
    for (int i = 1; i <= size; i++) {
      String record =
          "{\"at\":\"2027-01-01T00:00:00.000000Z\",\"comment\":\"%d\",\"record_id\":%d}";
      log.add(
          "decision", record.formatted(random.nextInt(), i), i == size || random.nextInt(3) == 0);
    }
    return log;
  }

  Link head() {
    return events.isEmpty() ? Link.START : events.get(events.size() - 1).link();
  }

  SeededLog admin(String login, String action, Object detail) {
    Map<String, Object> record =
        Map.of(
            "action",
            action,
            "actor",
            "ana",
            "detail",
            detail,
            "recorded_by",
            "countersign_svc_shop_" + login);
    add("admin_event", CanonicalJson.column(Json.write(record)), true);
    return this;
  }

  private void add(String type, String record, boolean signed) {
    Event event = Event.after(head(), type, null, "0a" + events.size(), record);
    events.add(signed ? event.withSignature(KEY.sign(event.link())) : event);
  }
}
