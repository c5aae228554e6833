package dev.countersign.platform.settings;

/**
 * Thrown by a section's constructor to refuse one of its keys. To refuse the section as a whole, it
 * throws a plain {@link IllegalArgumentException}. Either way the operator is given the line.
 */
final class InvalidSetting extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final String key;

  /** {@code key} is a path from the section, such as {@code rules[2].when}. */
  InvalidSetting(String key, String message) {
    super(message);
    this.key = key;
  }

  String key() {
    return key;
  }
}
