package dev.countersign.platform.settings;

import com.fasterxml.jackson.annotation.JacksonInject;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.countersign.model.Setting;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One key of a section of the settings, as its record declares it. */
record SettingKey(RecordComponent component) {
  static List<SettingKey> of(Class<?> section) {
    return Arrays.stream(section.getRecordComponents())
        .filter(component -> !component.getAccessor().isAnnotationPresent(JacksonInject.class))
        .map(SettingKey::new)
        .toList();
  }

  String name() {
    JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
    return renamed != null
        ? renamed.value()
        : PropertyNamingStrategies.SnakeCaseStrategy.INSTANCE.translate(component.getName());
  }

  /** Empty if there is none. */
  String defaultText() {
    Setting setting = component.getAccessor().getAnnotation(Setting.class);
    return setting == null ? "" : setting.value();
  }

  boolean isNullable() {
    return component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }

  boolean isList() {
    return Collection.class.isAssignableFrom(component.getType());
  }

  boolean isMap() {
    return Map.class.isAssignableFrom(component.getType());
  }
}
