package dev.countersign.reviewer.masking;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.guard.syntax.SqlPiece;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.UndoConflict;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.proposal.Masking;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.Verification;
import dev.countersign.model.text.PersonalKind;
import dev.countersign.model.text.Phrases;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Masks what the agent sent and got back. A literal, parameter or returned value that the diff does
 * not show anyway is masked if it repeats a masked cell, if it looks like an annotated kind of
 * value, or if its statement works on personal data. Free text loses those same values and kinds.
 */
final class ProposalMasker {
  private static final Pattern DECIMAL = Pattern.compile("-?\\d+\\.\\d*");

  private final PersonalColumns masks;
  private final RowMasker rows;
  private final Proposal proposal;
  private final Set<String> shown = new HashSet<>();
  private final Phrases withheld = new Phrases();
  private final boolean changesPersonalData;

  /** Whether the rows that could tell which values are personal have been cleared away. */
  private final boolean blind;

  ProposalMasker(
      PersonalColumns masks, RowMasker rows, Proposal proposal, List<Change> maskedChanges) {
    this.masks = masks;
    this.rows = rows;
    this.proposal = proposal;
    for (Change change : maskedChanges) {
      Stream.of(change.before(), change.after()).filter(Objects::nonNull).forEach(this::noteShown);
    }
    changesPersonalData =
        proposal.verifications().stream()
            .map(Verification::effect)
            .filter(Objects::nonNull)
            .flatMap(effect -> effect.tables().stream())
            .anyMatch(count -> masks.isTableName(count.table().name()));
    blind = changesPersonalData && maskedChanges.isEmpty();
  }

  Proposal mask() {
    Submission asked = proposal.submission();
    boolean schemaChange = proposal.effect().map(EffectSummary::schemaChange).isPresent();
    List<Statement> statements =
        schemaChange
            ? asked.statements()
            : asked.statements().stream().map(this::statement).toList();
    // Comments come second, when every withheld literal is known.
    statements = statements.stream().map(this::withMaskedText).toList();
    return Masking.rewrite(proposal, statements, this::prose, this::problem, this::returned);
  }

  private Statement statement(Statement statement) {
    List<SqlPiece> pieces = SqlPiece.split(statement.sql());
    List<String> names = names(pieces);
    boolean personal =
        blind
            || names.stream().anyMatch(masks::isOpaqueName)
            || (names.stream().anyMatch(masks::isTableName)
                && names.stream()
                    .anyMatch(name -> masks.isColumnName(name) || name.equalsIgnoreCase("insert")));
    StringBuilder sql = new StringBuilder();
    for (SqlPiece piece : pieces) {
      boolean literal =
          piece.kind() == SqlPiece.Kind.STRING || piece.kind() == SqlPiece.Kind.NUMBER;
      sql.append(
          literal && hides(unquoted(piece.text(), "'"), personal) ? Masking.TEXT : piece.text());
    }
    return statement.masking(
        sql.toString(), param -> hides(param, personal) ? Masking.json() : param);
  }

  /** The last pass over the whole text is for SQL so broken that a value stands outside quotes. */
  private Statement withMaskedText(Statement statement) {
    String sql =
        SqlPiece.split(statement.sql()).stream()
            .map(this::maskedText)
            .collect(Collectors.joining());
    return statement.with(
        new Spans(sql).add(masks.kinds(), PersonalKind::unmistakable).masked(), statement.params());
  }

  private String maskedText(SqlPiece piece) {
    String text = piece.text();
    return switch (piece.kind()) {
      case COMMENT -> prose(text);
      case STRING -> shown.contains(unquoted(text, "'")) ? text : scrubbed(text);
      case WORD -> text.startsWith("\"") && rows.isCopy(text) ? Masking.TEXT : text;
      case NUMBER, PARAMETER, OTHER -> text;
    };
  }

  private UnaryOperator<Row> returned(Statement statement) {
    boolean personal = reachesPersonalData(statement);
    return row ->
        row.masking(
            column -> {
              String value = row.get(column);
              return (personal && masks.isColumnName(column))
                  || (value != null && isHidden(value, personal));
            });
  }

  private boolean reachesPersonalData(Statement statement) {
    return changesPersonalData
        || names(SqlPiece.split(statement.sql())).stream().anyMatch(masks::isTableName);
  }

  /** A data exception or a trigger's own error can quote a row that is in no effect. */
  private Problem problem(Problem problem) {
    String sqlstate = Objects.requireNonNullElse(problem.sqlstate(), "");
    boolean quotesRows =
        (sqlstate.startsWith("22") || sqlstate.startsWith("P0"))
            && proposal.submission().statements().stream().anyMatch(this::reachesPersonalData);
    List<UndoConflict> conflicts = problem.conflicts();
    return Masking.reworded(
            problem,
            text ->
                quotesRows && text.equals(problem.message())
                    ? Masking.TEXT
                    : scrubbed(text, PersonalKind::unmistakable))
        .withConflicts(conflicts == null ? null : conflicts.stream().map(this::conflict).toList());
  }

  /** A conflict has only some of its row's cells, so a copy of a personal one cannot be traced. */
  private UndoConflict conflict(UndoConflict conflict) {
    QualifiedName table = conflict.table();
    if (table == null) {
      return conflict.masking(UnaryOperator.identity(), UnaryOperator.identity());
    }
    return conflict.masking(
        key -> rows.mask(table, key),
        values ->
            masks.isTableName(table.name())
                ? values.masking(any -> true)
                : rows.mask(table, values));
  }

  private String prose(String text) {
    return blind ? Masking.TEXT : scrubbed(text);
  }

  private String scrubbed(String text) {
    return scrubbed(text, PersonalKind::likely);
  }

  private String scrubbed(String text, Function<PersonalKind, Pattern> form) {
    Spans spans = new Spans(text).add(masks.kinds(), form);
    rows.findValues(spans);
    withheld.find(spans.text(), spans::add);
    return spans.masked();
  }

  private boolean hides(JsonNode param, boolean personal) {
    if (param.isContainerNode()) {
      String json = param.toString();
      boolean hidden =
          rows.isCopy(json)
              || !new Spans(json).add(masks.kinds(), PersonalKind::unmistakable).isEmpty();
      for (JsonNode element : param) {
        hidden |= hides(element, personal);
      }
      return hidden;
    }
    return !param.isNull() && hides(param.asText(), personal);
  }

  private boolean hides(String value, boolean personal) {
    boolean hidden = isHidden(value, personal);
    if (hidden) {
      withheld.add(value);
    }
    return hidden;
  }

  private boolean isHidden(String value, boolean personal) {
    return !shown.contains(canonical(value))
        && (personal
            || rows.isCopy(value)
            || rows.holdsBriefValue(value)
            || !new Spans(value).add(masks.kinds(), PersonalKind::likely).isEmpty());
  }

  private void noteShown(Row row) {
    for (int i = 0; i < row.columns().size(); i++) {
      String value = row.get(i);
      if (value != null && !Row.MASKED.equals(value)) {
        shown.add(canonical(value));
      }
    }
  }

  /** So that the literal 30 matches the cell 30.00. */
  private static String canonical(String value) {
    if (value.indexOf('.') < 0 || !DECIMAL.matcher(value).matches()) {
      return value;
    }
    int end = value.length();
    while (value.charAt(end - 1) == '0') {
      end--;
    }
    return value.substring(0, value.charAt(end - 1) == '.' ? end - 1 : end);
  }

  private static List<String> names(List<SqlPiece> pieces) {
    return pieces.stream()
        .filter(piece -> piece.kind() == SqlPiece.Kind.WORD)
        .map(piece -> unquoted(piece.text(), "\""))
        .toList();
  }

  private static String unquoted(String text, String quote) {
    return text.length() > 1 && text.startsWith(quote) && text.endsWith(quote)
        ? text.substring(1, text.length() - 1).replace(quote + quote, quote)
        : text;
  }
}
