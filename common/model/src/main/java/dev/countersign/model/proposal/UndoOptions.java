package dev.countersign.model.proposal;

import dev.countersign.model.Coded;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How an undo is to be made. */
public record UndoOptions(Triggers triggers, Conflicts conflicts) {
  public static final UndoOptions DEFAULT = new UndoOptions(Triggers.ON, Conflicts.REFUSE);

  /** Whether the database's own triggers and rules fire while the undo writes. */
  public enum Triggers implements Coded {
    ON,
    OFF
  }

  /** What happens when some rows cannot be put back. */
  public enum Conflicts implements Coded {
    /** Nothing is undone. */
    REFUSE,
    /** Those rows stay as they are, and the rest is undone. */
    SKIP
  }

  /** The defaults stand in for what a request leaves out. */
  public static UndoOptions of(@Nullable Triggers triggers, @Nullable Conflicts conflicts) {
    return new UndoOptions(
        Objects.requireNonNullElse(triggers, DEFAULT.triggers),
        Objects.requireNonNullElse(conflicts, DEFAULT.conflicts));
  }

  /** As it is recorded: null for the defaults. */
  public @Nullable UndoOptions unlessDefault() {
    return equals(DEFAULT) ? null : this;
  }

  public boolean triggersOff() {
    return triggers == Triggers.OFF;
  }

  public boolean skipsConflicts() {
    return conflicts == Conflicts.SKIP;
  }
}
