package dev.countersign.platform.settings;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Setting;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How each service shares its connections for agents' statements.
 *
 * @param lockWait how long a dry run or a commit is tried again while it meets other transactions'
 *     locks
 */
public record AdmissionSettings(
    @Setting(value = "10", max = 1000) int poolSize,
    @Setting(value = "10s", longest = "1d") Duration poolTimeout,
    @Setting(value = "2", max = 1000) int workspaceConcurrency,
    @Setting(value = "15s", longest = "1d") Duration workspaceWait,
    @Setting(value = "1m", longest = "1d") Duration lockWait,
    Refusals refusals) {

  public static final AdmissionSettings DEFAULTS = SettingsBinder.defaults(AdmissionSettings.class);

  public AdmissionSettings {
    if (workspaceConcurrency >= poolSize) {
      throw new InvalidSetting(
          "workspace_concurrency",
          "%d would let one workspace hold every connection of a pool_size of %d. Keep it below pool_size"
              .formatted(workspaceConcurrency, poolSize));
    }
  }

  /** The operator's own wording for the two refusals of an overloaded call. */
  public record Refusals(Wording workspaceBusy, Wording poolExhausted) {}

  /** Replaces either part of a refusal's text. */
  public record Wording(@Nullable String message, @Nullable String hint) {}

  /** The refusal of an overloaded call, in the operator's words if there are any. */
  public Problem overload(Reason reason, String message) {
    Wording own =
        reason == Reason.WORKSPACE_BUSY ? refusals.workspaceBusy() : refusals.poolExhausted();
    return Problem.of(
        reason,
        own.message() != null ? own.message() : message + " Nothing ran.",
        own.hint() != null
            ? own.hint()
            : "It is safe to retry: wait a moment and send the same request again.");
  }

  /** The refusal of a proposal past {@code max_open_proposals}. */
  public Problem tooManyOpen() {
    return overload(Reason.WORKSPACE_BUSY, "This workspace has as many open proposals as it may.");
  }
}
