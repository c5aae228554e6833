package dev.countersign.reviewer.page;

import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** The fields of a posted form. A missing one is empty. */
public final class Form {
  private static final int LARGEST = 64 << 10;

  private final Map<String, String> fields = new HashMap<>();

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

  private static String decode(String text) {
    return URLDecoder.decode(text, StandardCharsets.UTF_8).replace("\r\n", "\n");
  }
}
