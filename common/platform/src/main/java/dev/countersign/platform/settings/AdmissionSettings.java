package dev.countersign.platform.settings;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How each service shares its connections for agents' statements.
 *
 * @param refusals the operator's own wording for {@code workspace_busy} and {@code pool_exhausted}
 */
public record AdmissionSettings(
    int poolSize,
    Duration poolTimeout,
    int workspaceConcurrency,
    Duration workspaceWait,
    Map<Reason, Wording> refusals) {

  public static final AdmissionSettings DEFAULTS =
      new AdmissionSettings(10, Duration.ofSeconds(10), 2, Duration.ofSeconds(15), Map.of());

  /** Replaces either part of a refusal's text. */
  public record Wording(@Nullable String message, @Nullable String hint) {}

  /** The refusal of an overloaded call, in the operator's words if there are any. */
  public Problem overload(Reason reason, String message) {
    Wording own = refusals.getOrDefault(reason, new Wording(null, null));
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
