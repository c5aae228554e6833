package dev.countersign.audit.replay;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.countersign.audit.chain.Event;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.SessionSetting;
import dev.countersign.model.effect.Change;
import dev.countersign.store.RecordType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers a log's events into commits. An outcome and its rows are neighbours, in either order. */
final class CommitAssembler {
  private static final ObjectReader CHANGE =
      Json.MAPPER
          .readerFor(Change.class)
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final long takenIn;
  private final Consumer<Event> expiredRows;
  private String timeZone = "UTC";
  private List<Change> changes = new ArrayList<>();
  private List<ErasedRow> erased = new ArrayList<>();
  private @Nullable String gathering;
  private @Nullable String expired;
  private @Nullable Event outcome;
  private LoggedCommit.@Nullable Ddl ddl;
  private long rows;
  private long lastSeq;

  /**
   * The target has everything up to the seq {@code takenIn}, so a commit there may be incomplete. A
   * commit whose records have expired is left out, and its row changes go to {@code expiredRows}.
   */
  CommitAssembler(long takenIn, Consumer<Event> expiredRows) {
    this.takenIn = takenIn;
    this.expiredRows = expiredRows;
  }

  /** Whether it has only a part of a commit so far. */
  boolean isOpen() {
    return gathering != null;
  }

  /** Returns the commit that this event completes. */
  Optional<LoggedCommit> add(Event event) {
    String id = event.proposalId();
    boolean part = event.isOutcomeOrRow();
    if (gathering != null && !(part && gathering.equals(id))) {
      end();
    }
    lastSeq = event.seq();
    if (id == null || !part) {
      remember(event);
      return Optional.empty();
    }
    if (event.isExpired() || id.equals(expired)) {
      expired = id;
      reset();
      Optional.of(event).filter(each -> each.is(RecordType.ROW_CHANGE)).ifPresent(expiredRows);
      return Optional.empty();
    }
    if (event.is(RecordType.ROW_CHANGE)) {
      addRow(event);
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
    if (outcome == null || changes.size() + erased.size() != rows) {
      return Optional.empty();
    }
    if (outcome.erased() != null && !outcome.fields().has("effect")) {
      erased.add(ErasedRow.of(outcome));
    }
    LoggedCommit commit = new LoggedCommit(id, outcome, event.link(), changes, erased, ddl);
    reset();
    return Optional.of(commit);
  }

  private void addRow(Event event) {
    if (event.erased() == null) {
      changes.add(change(event));
    } else {
      erased.add(ErasedRow.of(event));
    }
  }

  /** No more of the open commit will come. Throws a {@link Failure} if the target needs it. */
  void end() {
    if (isOpen() && lastSeq > takenIn) {
      throw Failure.refused(
          ("Replay stopped at seq %d: the outcome or some rows of proposal %s are missing, and nothing of it was applied."
                  + " Export that range again, or run `countersign audit verify --against-database`.")
              .formatted(lastSeq, gathering));
    }
    reset();
  }

  private void reset() {
    erased = new ArrayList<>();
    changes = new ArrayList<>();
    gathering = null;
    outcome = null;
  }

  private void remember(Event event) {
    if (event.action().equals("policy_apply")) {
      timeZone = event.fields().at("/detail/policy/time_zone").asText(timeZone);
    }
  }

  private LoggedCommit.@Nullable Ddl ddl(JsonNode change) {
    return change.isObject()
        ? new LoggedCommit.Ddl(
            change.path("sql").asText(),
            change.path("role").asText(),
            change.path("search_path").asText(),
            settings(change))
        : null;
  }

  /** A change that was logged without its settings ran in the zone of the policy of its day. */
  private List<SessionSetting> settings(JsonNode change) {
    return change.has("settings")
        ? List.of(Json.MAPPER.convertValue(change.get("settings"), SessionSetting[].class))
        : List.of(new SessionSetting("timezone", timeZone));
  }

  private static Change change(Event event) {
    try {
      return CHANGE.readValue(Objects.requireNonNull(event.record()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
