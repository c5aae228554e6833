package dev.countersign.audit.replay;

import dev.countersign.model.effect.Change;
import dev.countersign.store.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Moves the target's sequences past the values that the log gave their columns, never back. A value
 * at or beyond a sequence's end is a marker or was computed, and must not use the sequence up.
 */
final class Sequences {
  private static final Pattern INTEGER = Pattern.compile("-?\\d{1,18}|-?[1-8]\\d{18}");

  private final Map<String, LongSummaryStatistics> used = new TreeMap<>();

  /** Takes an insert or an update. */
  void note(TargetTable table, Change change) {
    for (TargetTable.SequenceUse use : table.sequenceUses()) {
      String text = change.changed().contains(use.column()) ? change.row().get(use.column()) : null;
      if (text != null && INTEGER.matcher(text).matches()) {
        long value = Long.parseLong(text);
        if (value >= use.low() && value <= use.high()) {
          used.computeIfAbsent(use.sequence(), name -> new LongSummaryStatistics()).accept(value);
        }
      }
    }
  }

  /** Returns how many it moved. */
  int advance(Connection connection) throws SQLException {
    int moved = 0;
    for (Map.Entry<String, LongSummaryStatistics> each : used.entrySet()) {
      String name = each.getKey();
      if (Jdbc.first(connection, "SELECT 1 WHERE to_regclass(?) IS NOT NULL", row -> 1, name)
          .isEmpty()) {
        continue;
      }
      moved +=
          Jdbc.query(
                  connection,
                  """
                  SELECT pg_catalog.setval(d.seqrelid, v.wanted)
                  FROM %s s, pg_catalog.pg_sequence d,
                    LATERAL (SELECT CASE WHEN d.seqincrement > 0 THEN ? ELSE ? END) v(wanted)
                  WHERE d.seqrelid = ?::regclass AND v.wanted BETWEEN d.seqmin AND d.seqmax
                    AND (sign(v.wanted::numeric - s.last_value) = sign(d.seqincrement) OR v.wanted = s.last_value AND NOT s.is_called)
                  """
                      .formatted(name),
                  row -> 1,
                  each.getValue().getMax(),
                  each.getValue().getMin(),
                  name)
              .size();
    }
    return moved;
  }
}
