package dev.countersign.store.records;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.countersign.model.Json;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads records from the JSON that PostgreSQL makes of their rows, less the bookkeeping columns.
 */
final class StoredJson<T> {
  private final ObjectReader one;
  private final ObjectReader many;

  StoredJson(Class<T> type) {
    one = Json.MAPPER.readerFor(type).without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    many =
        Json.MAPPER
            .readerForListOf(type)
            .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
  }

  T one(String json) {
    try {
      return one.readValue(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<T> many(@Nullable String json) {
    try {
      return json == null ? List.of() : many.readValue(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
