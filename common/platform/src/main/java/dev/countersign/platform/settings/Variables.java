package dev.countersign.platform.settings;

import dev.countersign.model.Failure;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Substitutes ${VAR} and ${VAR:-default} inside one value, after the file has been parsed, so that
 * no variable can change its structure. An unset VAR is read from the file that VAR_FILE names.
 */
record Variables(Map<String, String> environment) {
  private static final Pattern REFERENCE =
      Pattern.compile("(\\$?)\\$\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");

  /** A variable with no value and no default. */
  static final class Unset extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    Unset(String message) {
      super(message);
    }
  }

  String substitute(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1).isEmpty() ? value(found) : found.group().substring(1)));
  }

  private String value(MatchResult reference) {
    String name = reference.group(2);
    String value = environment.getOrDefault(name, "");
    String file = environment.getOrDefault(name + "_FILE", "");
    if (value.isEmpty() && !file.isEmpty()) {
      try {
        value = TextFile.read(Path.of(file)).strip();
      } catch (Failure | InvalidPathException e) {
        throw new Unset(name + "_FILE names a file that cannot be used. " + e.getMessage());
      }
    }
    if (!value.isEmpty()) {
      return value;
    }
    if (reference.group(3) == null) {
      throw new Unset(
          "the variable "
              + name
              + " is not set; set it or "
              + name
              + "_FILE, or give a default as ${"
              + name
              + ":-default}");
    }
    return reference.group(3);
  }
}
