package dev.countersign.audit.erasure;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.audit.log.LogEvents;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.model.Json;
import dev.countersign.model.effect.Change;
import dev.countersign.store.RecordType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the parts of a record that hold a person's data, and what can be kept of it. */
final class RecordParts {
  private static final ObjectReader CHANGE =
      Json.MAPPER
          .readerFor(Change.class)
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private static final List<String> IMAGE =
      List.of("key", "old", "new", "key_hash", "new_key_hash");

  /** A proposal can go on without these. */
  private static final Set<String> INCIDENTAL =
      Set.of("intent", "comment", "idempotency_key", "results");

  private RecordParts() {}

  /** The columns that can hold what an agent, a person or a row said. erasure.sql blanks each. */
  private static List<String> content(RecordType type) {
    return switch (type) {
      case PROPOSAL -> List.of("statements", "intent", "idempotency_key", "on_behalf_of", "job");
      case VERIFICATION, OUTCOME -> List.of("results", "problem");
      case DECISION -> List.of("comment");
      case ROW_CHANGE -> IMAGE;
      case STATEMENT_CHECK -> List.of("normalized_query");
      case ADMIN_EVENT -> List.of("detail");
    };
  }

  static Optional<RemovalNotice.ErasedRecord> find(
      DataSubject person, RecordType type, @Nullable Long seq, JsonNode record) {
    String proposal = proposalId(type, record);
    if (type == RecordType.PROPOSAL) {
      person.learnUndo(Objects.requireNonNull(proposal), values(record.path("undoes")).toList());
    }
    Map<String, List<String>> parts = new TreeMap<>();
    if (type == RecordType.ROW_CHANGE) {
      if (person.isIn(Objects.requireNonNull(proposal), change(record))) {
        parts.put("image", List.of());
      }
    } else if (!record.path("action").asText().matches(LogEvents.PERMANENT)) {
      Predicate<JsonNode> holds =
          node -> values(node).anyMatch(text -> person.isIn(proposal, text));
      for (String column : content(type)) {
        places(column, record.path(column), holds).ifPresent(places -> parts.put(column, places));
      }
      // A refused undo quotes the rows that stand in its way.
      if (person.wasChangedBy(proposal) && record.path("problem").hasNonNull("conflicts")) {
        parts.put("problem", List.of());
      }
      if (holds.test(record.path("effect").path("schema_change"))) {
        parts.put("effect", List.of());
      }
    }
    if (parts.isEmpty()) {
      return Optional.empty();
    }
    ObjectNode kept = record.deepCopy();
    kept.remove(content(type)).remove(parts.keySet());
    return Optional.of(new RemovalNotice.ErasedRecord(type, seq, kept, parts));
  }

  /** The record's proposal, if it could no longer be run or reviewed. */
  static Optional<String> spoils(RemovalNotice.ErasedRecord record) {
    return Optional.ofNullable(proposalId(record.type(), record.kept()))
        .filter(id -> !INCIDENTAL.containsAll(record.parts().keySet()));
  }

  static Change change(JsonNode json) {
    try {
      return CHANGE.readValue(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A statement's place is its index, and a returned row's is the statement's, a dot and its own.
   */
  private static Optional<List<String>> places(
      String column, JsonNode value, Predicate<JsonNode> holds) {
    List<String> places = new ArrayList<>();
    if (column.equals("statements")) {
      indexes(value, holds).forEach(i -> places.add(Integer.toString(i)));
    } else if (column.equals("results")) {
      for (int i = 0; i < value.size(); i++) {
        String statement = i + ".";
        indexes(value.get(i).path("returning"), holds).forEach(row -> places.add(statement + row));
      }
    } else if (column.equals("job")) {
      boolean found = holds.test(value.at("/bounds/every_row")) || holds.test(value.path("held"));
      return found ? Optional.of(places) : Optional.empty();
    } else {
      return holds.test(value) ? Optional.of(places) : Optional.empty();
    }
    return places.isEmpty() ? Optional.empty() : Optional.of(places);
  }

  private static IntStream indexes(JsonNode list, Predicate<JsonNode> holds) {
    return IntStream.range(0, list.size()).filter(i -> holds.test(list.get(i)));
  }

  /**
   * Every string and number in the JSON, and the keys too, which a parameter may fill with data.
   */
  private static Stream<String> values(JsonNode node) {
    if (node.isObject()) {
      return node.properties().stream()
          .flatMap(field -> Stream.concat(Stream.of(field.getKey()), values(field.getValue())));
    }
    return node.isArray()
        ? IntStream.range(0, node.size()).mapToObj(node::get).flatMap(RecordParts::values)
        : node.isTextual() || node.isNumber() ? Stream.of(node.asText()) : Stream.empty();
  }

  private static @Nullable String proposalId(RecordType type, JsonNode record) {
    return record.path(type == RecordType.PROPOSAL ? "id" : "proposal_id").textValue();
  }
}
