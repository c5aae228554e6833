package dev.countersign.rules.seal;

import dev.countersign.rules.effect.Effect;

/** One run's effect, and the session in which it was measured. */
public record Observation(Effect effect, Session session) {}
