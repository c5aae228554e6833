package dev.countersign.rules.proposal;

import dev.countersign.rules.Problem;
import dev.countersign.rules.effect.EffectSummary;
import dev.countersign.rules.policy.ReviewTerms;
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
