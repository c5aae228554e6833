package dev.countersign.audit.replay;

import dev.countersign.model.Json;
import dev.countersign.model.effect.Change;

/** The target is not as a commit found the database, so the commit cannot be repeated. */
final class ReplayConflict extends Exception {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_VALUE = 200;

  ReplayConflict(String reason) {
    super(reason);
  }

  ReplayConflict(Change change, String reason) {
    super(
        "the %s of %s %s: %s"
            .formatted(
                change.operation().code(),
                change.table(),
                brief(Json.write(change.key() != null ? change.key() : change.row())),
                reason));
  }

  static String brief(String text) {
    return text.length() <= LONGEST_VALUE ? text : text.substring(0, LONGEST_VALUE) + "...";
  }
}
