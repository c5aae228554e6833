package dev.countersign.sandbox;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.model.binding.Draws;
import dev.countersign.model.binding.EffectBinding;
import dev.countersign.model.binding.Observation;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.LargeRows;
import dev.countersign.model.effect.SchemaChange;
import dev.countersign.model.proposal.StatementResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run that passed every check but the rules. */
public record Measurement(
    Observation observation,
    List<StatementResult> results,
    @Nullable SchemaChange schemaChange,
    Draws draws,
    int rowBytes) {

  /** The changes as they are recorded: marked by the binding, and cut to {@code rowBytes}. */
  public List<Change> recorded(EffectBinding binding) {
    return binding.mark(observation).changes().stream()
        .map(change -> LargeRows.fit(change, rowBytes).orElseThrow())
        .toList();
  }

  /** What an approval binds besides the rows: a schema change's text and difference. */
  public String boundText() {
    return schemaChange == null ? "" : schemaChange.boundText();
  }

  public EffectSummary summary(String digest, AgentView view, int leftOut, boolean growing) {
    EffectSummary rows = EffectSummary.of(effect(), digest, view::canSee);
    return new EffectSummary(digest, rows.rows(), rows.tables(), schemaChange, leftOut, growing);
  }

  /** This run, standing for several whose changes have been joined. */
  public Measurement withEffect(Effect joined) {
    return new Measurement(
        new Observation(joined, observation.session()), List.of(), null, draws, rowBytes);
  }

  public Effect effect() {
    return observation.effect();
  }
}
