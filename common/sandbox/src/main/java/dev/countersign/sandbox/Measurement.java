package dev.countersign.sandbox;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.binding.Observation;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.SchemaChange;
import dev.countersign.model.proposal.StatementResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run that passed every check but the rules. */
public record Measurement(
    Observation observation, List<StatementResult> results, @Nullable SchemaChange schemaChange) {
  /** What an approval binds besides the rows: a schema change's text and difference. */
  public String sealedText() {
    return schemaChange == null ? "" : schemaChange.boundText();
  }

  public EffectSummary summary(String digest, AgentView view) {
    EffectSummary rows = EffectSummary.of(effect(), digest, view::canSee);
    return new EffectSummary(digest, rows.rows(), rows.tables(), schemaChange);
  }

  public Effect effect() {
    return observation.effect();
  }
}
