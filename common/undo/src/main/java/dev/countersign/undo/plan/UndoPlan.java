package dev.countersign.undo.plan;

import dev.countersign.model.effect.Effect;
import java.util.function.Function;

/**
 * How to reverse committed proposals, and how to tell from the undo's own effect whether it did.
 *
 * <p>The statements find rows by key alone. Whether a row still held the committed values shows in
 * the effect, which is measured with the rows locked, so nothing can slip in between.
 *
 * @param effect what the last rehearsal of the script did
 * @param rehearsed how that compares with the rows before the proposals
 * @param judge compares another run of the script in the same way
 */
public record UndoPlan(
    Rehearsal.Script script,
    Effect effect,
    PlanComparison rehearsed,
    Function<Rehearsal.Run, PlanComparison> judge) {}
