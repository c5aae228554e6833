package dev.countersign.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.Event;
import dev.countersign.model.Coded;
import dev.countersign.store.RecordType;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Events in words. The terminal makes the text safe to print. */
final class Narration {
  private Narration() {}

  /** One line that has no row values but keys. */
  static String headline(Event event) {
    if (event.readable() == null) {
      return event.type() + (event.isExpired() ? ", expired" : ", withheld");
    }
    return summary(event) + (event.erased() == null ? "" : " (erased)");
  }

  private static String summary(Event event) {
    JsonNode record = event.fields();
    return switch (Coded.of(RecordType.class, event.type())) {
      case PROPOSAL ->
          "proposed by "
              + text(record, "agent")
              + optional(record, " on behalf of ", "on_behalf_of")
              + optional(record, " in tenant ", "tenant")
              + optional(record, ", asked for by ", "requested_by");
      case VERIFICATION ->
          "revision %s checked: %s%s"
              .formatted(text(record, "revision"), text(record, "verdict"), result(record));
      case DECISION ->
          "revision %s %sd by %s"
              .formatted(text(record, "revision"), text(record, "decision"), text(record, "by"));
      case OUTCOME -> text(record, "state") + optional(record, " by ", "by") + result(record);
      case ROW_CHANGE ->
          text(record, "operation")
              + " "
              + text(record, "table")
              + (record.hasNonNull("key") ? " " + cells(record.path("key")) : "")
              + (record.path("side_effect").asBoolean() ? " (side effect)" : "");
      case STATEMENT_CHECK ->
          "%s by %s: %s%s"
              .formatted(
                  text(record, "kind"),
                  text(record, "agent"),
                  text(record, "decision"),
                  optional(record, ", ", "reason"));
      case ADMIN_EVENT -> text(record, "action") + " by " + text(record, "actor");
    };
  }

  /** What else the record says: statements, reasons, comments and values. */
  static List<String> details(Event event) {
    JsonNode record = event.fields();
    List<String> lines = new ArrayList<>();
    add(lines, optional(record, "intent: ", "intent"));
    record.path("undoes").forEach(id -> lines.add("undoes " + id.asText()));
    for (JsonNode statement : record.path("statements")) {
      text(statement, "sql").lines().forEach(line -> lines.add("| " + line));
      add(lines, statement.path("params").isEmpty() ? "" : "params: " + statement.path("params"));
    }
    add(lines, optional(record, "checked again because of: ", "cause"));
    add(lines, optional(record.path("effect"), "digest: ", "digest"));
    add(lines, optional(record, "digest: ", "digest"));
    add(lines, optional(record, "comment: ", "comment"));
    add(lines, optional(record.path("problem"), "problem: ", "message"));
    if (record.hasNonNull("old") && record.hasNonNull("new")) {
      for (JsonNode column : record.path("changed")) {
        String name = column.asText();
        lines.add(
            "%s: %s -> %s"
                .formatted(
                    name,
                    value(record.path("old").path(name)),
                    value(record.path("new").path(name))));
      }
    } else {
      add(lines, cells(record.path(record.hasNonNull("old") ? "old" : "new")));
    }
    return lines;
  }

  private static String result(JsonNode record) {
    JsonNode rows = record.path("effect").path("rows");
    return (rows.isNumber() ? ", " + LogCommand.count(rows.asLong(), "row") : "")
        + optional(record.path("problem"), ", ", "reason");
  }

  private static String cells(JsonNode row) {
    StringJoiner cells = new StringJoiner(", ");
    row.properties().forEach(cell -> cells.add(cell.getKey() + "=" + value(cell.getValue())));
    return cells.toString();
  }

  private static String value(JsonNode cell) {
    return cell.isNull() ? "NULL" : cell.toString();
  }

  private static String text(JsonNode record, String field) {
    return record.path(field).asText();
  }

  private static String optional(JsonNode record, String lead, String field) {
    return record.hasNonNull(field) ? lead + text(record, field) : "";
  }

  private static void add(List<String> lines, String line) {
    if (!line.isEmpty()) {
      lines.add(line);
    }
  }
}
