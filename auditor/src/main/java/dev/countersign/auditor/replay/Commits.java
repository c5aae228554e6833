package dev.countersign.auditor.replay;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.countersign.auditor.chain.Event;
import dev.countersign.rules.Failure;
import dev.countersign.rules.Json;
import dev.countersign.rules.effect.Change;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers a log's events into commits. An outcome and its rows are neighbours, in either order. */
final class Commits {
  private static final ObjectReader CHANGE =
      Json.MAPPER
          .readerFor(Change.class)
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private String timeZone = "UTC";
  private List<Change> changes = new ArrayList<>();
  private @Nullable String gathering;
  private @Nullable Event outcome;
  private Commit.@Nullable Ddl ddl;
  private long rows;
  private boolean started;

  /** Returns the commit that this event completes. */
  Optional<Commit> add(Event event) {
    String id = event.proposalId();
    boolean part = event.type().equals("outcome") || event.type().equals("row_change");
    if (gathering != null && !(part && gathering.equals(id))) {
      abandon(event);
    }
    started |= !part;
    if (id == null || !part) {
      remember(event);
      return Optional.empty();
    }
    if (event.type().equals("row_change")) {
      changes.add(change(event));
    } else {
      JsonNode fields = event.fields();
      if (!fields.path("state").asText().equals("committed")) {
        return Optional.empty();
      }
      outcome = event;
      ddl = ddl(fields.path("effect").path("schema_change"));
      rows = fields.path("effect").path("rows").asLong();
    }
    gathering = id;
    if (outcome == null || changes.size() != rows) {
      return Optional.empty();
    }
    Commit commit = new Commit(id, outcome.seq(), event.link(), outcome.time(), changes, ddl);
    reset();
    return Optional.of(commit);
  }

  /** Only an export of a range may begin in the middle of a commit, which then lies before it. */
  private void abandon(Event next) {
    if (started) {
      throw Failure.refused(
          "The log lacks the outcome or some rows of proposal %s, before seq %d. Run `countersign audit verify --against-database`."
              .formatted(gathering, next.seq()));
    }
    reset();
  }

  private void reset() {
    changes = new ArrayList<>();
    gathering = null;
    outcome = null;
    started = true;
  }

  private void remember(Event event) {
    if (event.type().equals("admin_event")) {
      JsonNode fields = event.fields();
      if (fields.path("action").asText().equals("policy_apply")) {
        timeZone = fields.at("/detail/policy/time_zone").asText(timeZone);
      }
    }
  }

  private Commit.@Nullable Ddl ddl(JsonNode change) {
    return change.isObject()
        ? new Commit.Ddl(
            change.path("sql").asText(),
            change.path("role").asText(),
            change.path("search_path").asText(),
            timeZone)
        : null;
  }

  private static Change change(Event event) {
    try {
      return CHANGE.readValue(Objects.requireNonNull(event.record()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
