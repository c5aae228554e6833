package dev.countersign.model.proposal;

import dev.countersign.model.Problem;
import dev.countersign.model.effect.EffectSummary;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How a proposal ended.
 *
 * @param by who declined or withdrew it
 * @param effect what was committed
 */
public record Outcome(
    UUID proposalId,
    int revision,
    Instant at,
    State state,
    @Nullable String by,
    @Nullable EffectSummary effect,
    List<StatementResult> results,
    @Nullable Problem problem) {}
