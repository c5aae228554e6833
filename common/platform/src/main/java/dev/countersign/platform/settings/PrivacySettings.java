package dev.countersign.platform.settings;

import dev.countersign.model.Setting;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How personal data leaves the record.
 *
 * @param erasable whether new records go on the log in the form that can be erased. If it is not
 *     set, they do once a column is annotated as personal data or a retention is set.
 * @param eraseWithin how long Kafka may still hold what was erased; at least 10s
 * @param retention how long the records of a proposal that has ended are kept; for good if not set
 */
public record PrivacySettings(
    @Nullable Boolean erasable,
    @Setting("7d") Duration eraseWithin,
    @Setting(longest = "3650d") @Nullable Duration retention) {
  private static final Duration SHORTEST = Duration.ofSeconds(10);

  public PrivacySettings {
    if (eraseWithin.compareTo(SHORTEST) < 0) {
      throw new InvalidSetting(
          "erase_within", "Kafka cannot remove records that soon. Give at least 10s");
    }
    if (Boolean.FALSE.equals(erasable) && retention != null) {
      throw new InvalidSetting(
          "retention",
          "records cannot expire while privacy.erasable is false. Remove one of the two");
    }
  }

  public boolean isErasable(boolean anyColumnIsPersonal) {
    return erasable != null ? erasable : anyColumnIsPersonal || retention != null;
  }
}
