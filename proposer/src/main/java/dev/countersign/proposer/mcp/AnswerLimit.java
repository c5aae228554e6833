package dev.countersign.proposer.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.countersign.model.Json;
import java.util.function.IntFunction;

/**
 * Keeps a tool's answer within {@code chars} of JSON text, so that it fits a model's context. An
 * answer that was cut is still valid JSON, says {@code truncated}, and has a hint for the rest.
 */
record AnswerLimit(int chars) {
  static final String NEXT_PAGE =
      "For more, call again with the same arguments and cursor set to next_cursor.";

  private static final int LONGEST_ERROR = 10_000;

  /** Texts are cut down to this length before any list is cut. */
  private static final int SHORT_TEXT = 256;

  private static final int SHORTEST_TEXT = 32;
  private static final int LONG_LIST = 1024;

  /**
   * More fields than any of Countersign's own objects has, so only rows and JSON values lose any.
   */
  private static final int FEWEST_FIELDS = 32;

  AnswerLimit forErrors() {
    return new AnswerLimit(Math.min(chars, LONGEST_ERROR));
  }

  /** The limit that leaves room for these fields to be added. */
  AnswerLimit leavingRoomFor(ObjectNode fields) {
    return fields.isEmpty() ? this : new AnswerLimit(chars - Json.write(fields).length());
  }

  boolean fits(Object answer) {
    return Json.write(answer).length() <= chars;
  }

  /**
   * How many of {@code total} items fit, where {@code withFirst} makes the answer that has the
   * first few. One item is always taken, so that paging moves on; {@link #fit} then shortens it.
   */
  int mostThatFit(int total, IntFunction<?> withFirst) {
    int fitting = Math.min(total, 1);
    int tooMany = total + 1;
    while (fitting + 1 < tooMany) {
      // Doubling first keeps every trial near the limit, however large the whole is.
      int trial = Math.min(2 * fitting, tooMany > total ? total : (fitting + tooMany) / 2);
      if (fits(withFirst.apply(trial))) {
        fitting = trial;
      } else {
        tooMany = trial;
      }
    }
    return fitting;
  }

  /** The answer itself if it fits, and otherwise a copy with its longest texts and lists cut. */
  ObjectNode fit(ObjectNode answer, String howToGetTheRest) {
    String hint = "Long values and lists are cut short. " + howToGetTheRest;
    int text = chars;
    int items = Integer.MAX_VALUE;
    ObjectNode shorter = answer;
    while (!fits(shorter)) {
      if (text > SHORT_TEXT) {
        text = Math.max(SHORT_TEXT, text * 2 / 3);
      } else if (items > 1) {
        items = Math.min(LONG_LIST, items) * 2 / 3;
      } else if (text > SHORTEST_TEXT) {
        text /= 2;
      } else {
        return truncated(shorter.retain("ok", "reason", "id", "state"), hint);
      }
      shorter = truncated((ObjectNode) shortened(answer, text, items), hint);
    }
    return shorter;
  }

  /** Marks an answer as cut, and adds to its hint. */
  static ObjectNode truncated(ObjectNode answer, String hint) {
    return answer
        .put("truncated", true)
        .put("hint", (answer.path("hint").asText("") + " " + hint).strip());
  }

  /** The first {@code length} characters of a longer text, and a note of how many are left out. */
  static String clip(String text, int length) {
    if (text.length() <= length + SHORTEST_TEXT) {
      return text;
    }
    int end = Character.isLowSurrogate(text.charAt(length)) ? length - 1 : length;
    return text.substring(0, end)
        + "…["
        + text.codePointCount(end, text.length())
        + " more characters]";
  }

  private static JsonNode shortened(JsonNode node, int text, int items) {
    if (node instanceof ArrayNode list) {
      ArrayNode copy = list.arrayNode();
      list.valueStream().limit(items).forEach(item -> copy.add(shortened(item, text, items)));
      return copy;
    }
    if (node instanceof ObjectNode object) {
      ObjectNode copy = object.objectNode();
      object
          .propertyStream()
          .limit(Math.max(items, FEWEST_FIELDS))
          .forEach(field -> copy.set(field.getKey(), shortened(field.getValue(), text, items)));
      return copy;
    }
    return node.isTextual() ? TextNode.valueOf(clip(node.textValue(), text)) : node;
  }
}
