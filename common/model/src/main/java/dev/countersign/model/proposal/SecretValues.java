package dev.countersign.model.proposal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Secret;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values of one proposal's secret parameters, statement by statement. They are never printed.
 */
public final class SecretValues {
  public static final SecretValues NONE = new SecretValues(List.of());

  /** A shorter secret turns up by chance inside other text. */
  private static final int DISTINCTIVE = 8;

  /** The classes of SQLSTATE whose messages name only objects: constraints, locks and timeouts. */
  private static final Set<String> WITHOUT_VALUES = Set.of("23", "40", "42", "55", "57");

  private final List<JsonNode> values;

  /** How a distinctive secret looks in a row: as it is, inside JSON, and as bytea. */
  private final List<String> spellings = new ArrayList<>();

  public SecretValues(List<JsonNode> values) {
    this.values = List.copyOf(values);
    for (JsonNode value : values) {
      String text = value.asText();
      if (text.length() >= DISTINCTIVE) {
        String json = Json.write(text);
        Stream.of(text, json.substring(1, json.length() - 1), hex(text))
            .forEach(each -> spellings.add(each.toLowerCase(Locale.ROOT)));
      }
    }
  }

  /** What the record has in a secret's place. */
  public static JsonNode placeholder() {
    return Json.MAPPER.createObjectNode().put("secret", true);
  }

  public boolean isEmpty() {
    return values.isEmpty();
  }

  /** As a JSON array, to be encrypted. */
  public Secret joined() {
    return new Secret(Json.write(values));
  }

  public static SecretValues split(Secret joined) {
    return new SecretValues(Json.read(joined.reveal(), JsonNode.class).valueStream().toList());
  }

  /** The recorded statements with the values back in their places. */
  public List<Statement> fill(List<Statement> recorded) {
    Iterator<JsonNode> next = values.iterator();
    List<Statement> filled = new ArrayList<>();
    for (Statement statement : recorded) {
      List<JsonNode> params = new ArrayList<>(statement.params());
      statement.secretParams().forEach(number -> params.set(number - 1, next.next()));
      filled.add(statement.with(statement.sql(), params));
    }
    return filled;
  }

  /** Whether the text has a distinctive secret in it, in any letter case. */
  public boolean occursIn(@Nullable String text) {
    return text != null
        && !spellings.isEmpty()
        && spellings.stream().anyMatch(text.toLowerCase(Locale.ROOT)::contains);
  }

  /** Whether the text is a secret, however short, and nothing else. */
  public boolean isOne(@Nullable String text) {
    return values.stream()
        .map(JsonNode::asText)
        .anyMatch(secret -> secret.equals(text) || ("\\x" + hex(secret)).equals(text));
  }

  /** PostgreSQL quotes values, or pieces of them, in many of its messages. */
  public Problem censor(Problem problem) {
    String sqlstate = problem.sqlstate();
    boolean mayQuote = sqlstate != null && WITHOUT_VALUES.stream().noneMatch(sqlstate::startsWith);
    String all = problem.message() + problem.hint() + problem.missingName();
    if (isEmpty() || !(mayQuote || occursIn(all))) {
      return problem;
    }
    return new Problem(
        problem.reason(),
        "The message is withheld, because it could quote a secret parameter.",
        "The reason says what kind of error it was. To read the message, try the statement with a made-up value that is not secret.",
        sqlstate,
        problem.statement(),
        problem.position(),
        null,
        null,
        null);
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public String toString() {
    return "(secrets)";
  }
}
