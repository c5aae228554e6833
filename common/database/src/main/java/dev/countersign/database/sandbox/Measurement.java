package dev.countersign.database.sandbox;

import dev.countersign.rules.effect.Effect;
import dev.countersign.rules.proposal.StatementResult;
import dev.countersign.rules.seal.Observation;
import java.util.List;

/** A run that passed every check but the rules. */
public record Measurement(Observation observation, List<StatementResult> results) {
  public Effect effect() {
    return observation.effect();
  }
}
