package dev.countersign.model.binding;

import dev.countersign.model.effect.Effect;

/** One run's effect, and the session in which it was measured. */
public record Observation(Effect effect, SessionFacts session) {}
