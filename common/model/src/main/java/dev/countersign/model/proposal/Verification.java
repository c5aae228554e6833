package dev.countersign.model.proposal;

import dev.countersign.model.Problem;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.policy.ReviewTerms;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The verifier's verdict on one revision.
 *
 * @param verdict approved (by a rule), awaiting_review or rejected
 * @param cause why there is a revision after the first
 * @param review set when people decide
 */
public record Verification(
    UUID proposalId,
    int revision,
    Instant at,
    State verdict,
    long policyVersion,
    @Nullable Cause cause,
    @Nullable EffectSummary effect,
    @Nullable ReviewTerms review,
    List<StatementResult> results,
    @Nullable Problem problem,
    @Nullable Instant expiresAt) {}
