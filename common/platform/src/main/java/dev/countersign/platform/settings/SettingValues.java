package dev.countersign.platform.settings;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.countersign.model.Coded;
import dev.countersign.model.ColumnName;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Secret;
import dev.countersign.model.Setting;
import dev.countersign.store.DatabaseUrl;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads each type of single value from its text, within the bounds of its {@link Setting}. A parser
 * refuses with an {@link IllegalArgumentException} whose message is for the operator.
 */
final class SettingValues {
  private static final int LONGEST_IDENTIFIER_BYTES = 63;

  /** Only holds the bounds of a key that declares none. */
  private record Unbounded(@Setting String value) {}

  private static final Setting UNBOUNDED =
      Unbounded.class.getRecordComponents()[0].getAccessor().getAnnotation(Setting.class);

  private SettingValues() {}

  static void addTo(SimpleModule module, Path folder) {
    Value<Integer> integer = bounded((text, bounds) -> Math.toIntExact(whole(text, bounds)));
    module
        .addDeserializer(String.class, bounded(SettingValues::text))
        .addDeserializer(int.class, integer)
        .addDeserializer(Integer.class, integer)
        .addDeserializer(long.class, bounded(SettingValues::whole))
        .addDeserializer(Long.class, bounded(SettingValues::whole))
        .addDeserializer(boolean.class, parsed(SettingValues::flag))
        .addDeserializer(Boolean.class, parsed(SettingValues::flag))
        .addDeserializer(double.class, parsed(text -> decimal(text).doubleValue()))
        .addDeserializer(BigDecimal.class, parsed(SettingValues::decimal))
        .addDeserializer(Duration.class, bounded(SettingValues::duration))
        .addDeserializer(ZoneId.class, parsed(SettingValues::zone))
        .addDeserializer(URI.class, parsed(SettingValues::webUrl))
        .addDeserializer(Path.class, parsed(folder::resolve))
        .addDeserializer(Secret.class, parsed(Secret::new))
        .addDeserializer(DatabaseUrl.class, parsed(DatabaseUrl::parse))
        .addDeserializer(QualifiedName.class, parsed(QualifiedName::parse))
        .addDeserializer(ColumnName.class, parsed(ColumnName::parse));
  }

  /** Reads a {@link Coded} enum, in any case. */
  static JsonDeserializer<Coded> oneOf(Class<?> type) {
    List<Coded> choices = Arrays.stream(type.getEnumConstants()).map(Coded.class::cast).toList();
    String form = "one of " + String.join(", ", choices.stream().map(Coded::code).toList());
    return parsed(
        text ->
            choices.stream()
                .filter(choice -> choice.code().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> mustBe(text, form)));
  }

  private static String text(String text, Setting bounds) {
    if (!bounds.pattern().isEmpty() && !text.matches(bounds.pattern())) {
      throw mustBe(text, bounds.form());
    }
    return bounds.identifier() ? identifier(text) : text;
  }

  private static String identifier(String text) {
    String name = text.matches("\"([^\"]|\"\"){1,63}\"") ? QualifiedName.split(text).get(0) : text;
    if (name.length() > LONGEST_IDENTIFIER_BYTES) {
      throw mustBe(text, "within PostgreSQL's limit of 63 bytes for a name");
    }
    return name;
  }

  private static long whole(String text, Setting bounds) {
    String digits = text.replace("_", "").replaceFirst("\\.0$", "");
    if (!digits.matches("\\d{1,18}")
        || Long.parseLong(digits) < bounds.min()
        || Long.parseLong(digits) > bounds.max()) {
      throw mustBe(text, "a whole number from " + bounds.min() + " to " + bounds.max());
    }
    return Long.parseLong(digits);
  }

  private static BigDecimal decimal(String text) {
    if (!text.matches("\\d[\\d_]{0,99}(\\.\\d{1,100})?([eE][+-]?\\d{1,2})?")) {
      throw mustBe(text, "a number that is not negative, such as 500 or 49.95");
    }
    return new BigDecimal(text.replace("_", ""));
  }

  private static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw mustBe(text, "true or false");
    };
  }

  private static Duration duration(String text, Setting bounds) {
    Duration length = Durations.parse(text);
    if (length.isZero() || length.compareTo(Durations.parse(bounds.longest())) > 0) {
      throw mustBe(text, "longer than zero and at most " + bounds.longest());
    }
    return length;
  }

  /** A bare offset is refused, since PostgreSQL reads its sign the other way round. */
  private static ZoneId zone(String text) {
    return ZoneId.getAvailableZoneIds().stream()
        .filter(text::equalsIgnoreCase)
        .findFirst()
        .map(ZoneId::of)
        .orElseThrow(() -> mustBe(text, "a zone's name, such as UTC or Europe/Paris"));
  }

  /** The error does not repeat the text, since a chat service's URL is a secret. */
  private static URI webUrl(String text) {
    String advice = "this must be a URL that starts with https:// or http:// and names a host";
    try {
      URI url = new URI(text);
      if (url.getHost() == null
          || !List.of("http", "https").contains(String.valueOf(url.getScheme()))) {
        throw new IllegalArgumentException(advice);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(advice);
    }
  }

  private static IllegalArgumentException mustBe(String text, String form) {
    return new IllegalArgumentException("'" + text + "' must be " + form);
  }

  private static <T> Value<T> parsed(Function<String, T> parser) {
    return bounded((text, bounds) -> parser.apply(text));
  }

  private static <T> Value<T> bounded(BiFunction<String, Setting, T> parser) {
    return new Value<>(parser, UNBOUNDED);
  }

  private static final class Value<T> extends JsonDeserializer<T>
      implements ContextualDeserializer {
    private final BiFunction<String, Setting, T> parser;
    private final Setting bounds;

    Value(BiFunction<String, Setting, T> parser, Setting bounds) {
      this.parser = parser;
      this.bounds = bounds;
    }

    @Override
    public JsonDeserializer<T> createContextual(DeserializationContext context, BeanProperty key) {
      return new Value<>(
          parser, Objects.requireNonNullElse(key.getAnnotation(Setting.class), UNBOUNDED));
    }

    @Override
    public T deserialize(JsonParser source, DeserializationContext context) throws IOException {
      if (!source.hasToken(JsonToken.VALUE_STRING)) {
        throw new IllegalArgumentException(
            "this must be a single value, in quotes if it starts with a bracket or holds a colon");
      }
      return parse(source.getText());
    }

    @Override
    public T getNullValue(DeserializationContext context) {
      return parse("");
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
      return null;
    }

    private T parse(String text) {
      if (text.isEmpty() && !bounds.mayBeEmpty()) {
        throw new IllegalArgumentException("this is required. Give it a value");
      }
      return parser.apply(text, bounds);
    }
  }
}
