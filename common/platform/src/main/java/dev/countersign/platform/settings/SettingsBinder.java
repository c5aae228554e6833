package dev.countersign.platform.settings;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.countersign.model.Failure;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Binds a settings tree to records, with Jackson. To add a setting, add a component to its
 * section's record, give it a {@link dev.countersign.model.Setting}, and add its row to
 * docs/settings.md.
 */
final class SettingsBinder {
  private final ObjectMapper mapper;

  /** A relative path in the settings starts at {@code folder}. */
  SettingsBinder(Path folder, @Nullable BrokerSignIn signIn) {
    SimpleModule module = new SimpleModule().addAbstractTypeMapping(Set.class, LinkedHashSet.class);
    SettingValues.addTo(module, folder);
    module.setDeserializerModifier(
        new BeanDeserializerModifier() {
          private static final long serialVersionUID = 1L;

          @Override
          public JsonDeserializer<?> modifyDeserializer(
              DeserializationConfig config, BeanDescription type, JsonDeserializer<?> usual) {
            return usual instanceof BeanDeserializer ? new SectionDeserializer(usual) : usual;
          }

          @Override
          public JsonDeserializer<?> modifyEnumDeserializer(
              DeserializationConfig config,
              JavaType type,
              BeanDescription description,
              JsonDeserializer<?> usual) {
            return SettingValues.oneOf(type.getRawClass());
          }
        });
    mapper =
        JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
            .injectableValues(new InjectableValues.Std().addValue(BrokerSignIn.class, signIn))
            .addModule(module)
            .build();
  }

  /** A section as it is when the file leaves it out. */
  static <T> T defaults(Class<T> section) {
    return new SettingsBinder(Path.of(""), null)
        .bind(
            JsonNodeFactory.instance.objectNode(),
            section,
            (path, message) -> Failure.usage(path + ": " + message));
  }

  /** {@code fault} makes the error from a path and a message. */
  <T> T bind(JsonNode tree, Class<T> type, BiFunction<String, String, Failure> fault) {
    try {
      return mapper.treeToValue(tree, type);
    } catch (JsonProcessingException e) {
      Throwable cause = e.getCause();
      if (!(e instanceof JsonMappingException mapping)
          || !(cause instanceof IllegalArgumentException || cause instanceof Failure)) {
        throw new IllegalStateException("a settings record cannot be bound", e);
      }
      String path = "";
      for (JsonMappingException.Reference step : mapping.getPath()) {
        path =
            step.getFieldName() == null
                ? SettingsTree.item(path, step.getIndex())
                : SettingsTree.child(path, step.getFieldName());
      }
      throw fault.apply(
          cause instanceof InvalidSetting invalid ? SettingsTree.child(path, invalid.key()) : path,
          String.valueOf(cause.getMessage()));
    }
  }
}
