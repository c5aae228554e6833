package dev.countersign.reviewer.page;

import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.http.Query;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** One request by a signed-in person. */
public record Visit(Reviewer reviewer, Frame frame, Query query) {
  public @Nullable Long cursor() {
    return query.parsed("cursor", Long::valueOf, "a number");
  }

  /** A browser's time field gives no zone; the pages say that they mean UTC. */
  public @Nullable Instant time(String name) {
    String text = query.text(name);
    return text != null && text.matches("\\d{4}-\\d\\d-\\d\\dT[\\d:]+")
        ? query.parsed(
            name, local -> LocalDateTime.parse(local).toInstant(ZoneOffset.UTC), "a date and time")
        : query.time(name);
  }
}
