package dev.countersign.reviewer.page;

import dev.countersign.model.Limits;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields of a posted form. A missing one is empty. */
public final class Form {
  private static final int LARGEST = Limits.REQUEST_BYTES;

  private final Map<String, String> fields = new LinkedHashMap<>();

  private Form() {}

  static Form read(InputStream body) {
    Form form = new Form();
    try {
      byte[] bytes = body.readNBytes(LARGEST + 1);
      if (bytes.length > LARGEST) {
        throw new Refusal(
            Reason.TOO_LARGE, "The form is too large.", "Go back, and shorten what you wrote.");
      }
      for (String field : new String(bytes, StandardCharsets.UTF_8).split("&", -1)) {
        String[] parts = field.split("=", 2);
        form.fields.putIfAbsent(decode(parts[0]), parts.length == 1 ? "" : decode(parts[1]));
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new Refusal(
          Reason.INVALID_REQUEST, "The form cannot be read.", "Go back, and send it again.");
    }
    return form;
  }

  public String text(String name) {
    return fields.getOrDefault(name, "");
  }

  /** Null for a field that was left empty. */
  public @Nullable String optional(String name) {
    return text(name).isBlank() ? null : text(name).strip();
  }

  /** The fields whose names have this prefix, without it. */
  public Map<String, String> startingWith(String prefix) {
    Map<String, String> found = new LinkedHashMap<>();
    fields.forEach(
        (name, value) -> {
          if (name.startsWith(prefix)) {
            found.put(name.substring(prefix.length()), value);
          }
        });
    return found;
  }

  /** Which of the buttons Approve and Decline was pressed. */
  public boolean approves() {
    if (!Set.of("approve", "decline").contains(text("decision"))) {
      throw new Refusal(
          Reason.INVALID_REQUEST,
          "The form says neither approve nor decline.",
          "Use one of the two buttons.");
    }
    return text("decision").equals("approve");
  }

  private static String decode(String text) {
    String decoded = URLDecoder.decode(text, StandardCharsets.UTF_8);
    if (decoded.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("PostgreSQL cannot store a NUL");
    }
    return decoded.replace("\r\n", "\n");
  }
}
