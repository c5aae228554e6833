package dev.countersign.model.binding;

import dev.countersign.model.ColumnName;
import dev.countersign.model.Hashes;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes each change of one run as a line of text in which the values that may differ are replaced
 * by what they stand for. Two runs have the same effect when they have the same lines.
 */
final class Labeller {
  /** How many references deep a fresh key's label looks. It also ends cycles. */
  private static final int REFERENCE_DEPTH = 4;

  /** Encloses each label. PostgreSQL's text cannot hold a NUL, so no value can pose as a label. */
  private static final char FENCE = '\0';

  private final SessionFacts session;
  private final Map<QualifiedName, Map<String, VolatileColumn>> volatileColumns = new HashMap<>();
  private final Set<ColumnName> unbound;

  /** For each fresh column, the change that made each of its values. */
  private final Map<ColumnName, Map<String, Change>> makers = new HashMap<>();

  private final FreshKeys keys = new FreshKeys();
  private final Map<Change, Integer> referrers = new IdentityHashMap<>();
  private final List<Map<Change, String>> rowLabels = new ArrayList<>();

  Labeller(
      List<Change> changes,
      SessionFacts session,
      Collection<VolatileColumn> allowed,
      Set<ColumnName> unbound) {
    this.session = session;
    this.unbound = unbound;
    for (VolatileColumn volatileColumn : allowed) {
      volatileColumns
          .computeIfAbsent(volatileColumn.column().table(), table -> new HashMap<>())
          .put(volatileColumn.column().column(), volatileColumn);
      if (volatileColumn.meanings().contains(ValueOrigin.of(ValueOrigin.Kind.FRESH))) {
        makers.put(volatileColumn.column(), makersOf(volatileColumn, changes));
      }
    }
    for (int depth = 0; depth < REFERENCE_DEPTH; depth++) {
      rowLabels.add(new IdentityHashMap<>());
    }
    allowed.stream()
        .filter(
            volatileColumn ->
                volatileColumn.meanings().stream().anyMatch(origin -> origin.key() != null))
        .forEach(volatileColumn -> countReferences(volatileColumn, changes));
  }

  private Map<String, Change> makersOf(VolatileColumn volatileColumn, List<Change> changes) {
    Map<String, Change> made = new HashMap<>();
    for (Change change : changes) {
      String value = written(change, volatileColumn.column());
      if (value != null && !volatileColumn.steady().contains(Tokens.mark(value))) {
        List<Tokens.Token> tokens = Tokens.of(value);
        made.put(value, change);
        keys.add(value, tokens);
        // A copy of INV-1042 inside other text is recognised by its 1042.
        tokens.stream()
            .filter(token -> !volatileColumn.steady().contains(token.mark()))
            .forEach(token -> made.putIfAbsent(token.text(), change));
      }
    }
    return made;
  }

  /** The parts of a value that could differ between runs, this run's fresh keys among them. */
  List<Tokens.Token> tokens(String value) {
    return Tokens.of(value, keys);
  }

  /** The value that the change wrote into the column, if it wrote one other than NULL. */
  static @Nullable String written(Change change, ColumnName column) {
    Row after = change.after();
    return after != null
            && change.table().equals(column.table())
            && change.changed().contains(column.column())
        ? after.get(column.column())
        : null;
  }

  /**
   * Counts the references to each row with a generated key. Without the count, a child row could
   * move between two parents that look alike, and the digest would stay the same.
   */
  private void countReferences(VolatileColumn volatileColumn, List<Change> changes) {
    for (Change change : changes) {
      for (Tokens.Token token :
          tokens(Objects.requireNonNullElse(written(change, volatileColumn.column()), ""))) {
        if (!volatileColumn.steady().contains(token.mark())) {
          volatileColumn.meanings().stream()
              .map(origin -> maker(origin, token.text()))
              .filter(Objects::nonNull)
              .findFirst()
              .ifPresent(maker -> referrers.merge(maker, 1, Integer::sum));
        }
      }
    }
  }

  private @Nullable Change maker(ValueOrigin origin, String text) {
    return origin.key() == null ? null : makers.getOrDefault(origin.key(), Map.of()).get(text);
  }

  /**
   * Which row changed, and how: the old and new values of an update's changed columns, or the whole
   * row.
   */
  String line(Change change) {
    return line(change, column -> true, REFERENCE_DEPTH);
  }

  /** A line with only the {@code included} of the changed columns. */
  String line(Change change, Predicate<String> included) {
    return line(change, included, REFERENCE_DEPTH);
  }

  private String line(Change change, Predicate<String> included, int depth) {
    StringBuilder line = new StringBuilder();
    append(line, change.table().schema());
    append(line, change.table().name());
    append(line, change.operation().name());
    Row before = change.before();
    Row identity =
        change.operation() == Operation.INSERT
            ? null
            : change.key() != null ? change.key() : before;
    for (int i = 0; identity != null && i < identity.columns().size(); i++) {
      append(
          line,
          change.key() == null && ignoresOld(change, identity.columns().get(i))
              ? null
              : identity.get(i));
    }
    for (String column : change.changed()) {
      if (included.test(column) && !isUnbound(change, column)) {
        append(line, column);
        append(line, before == null || ignoresOld(change, column) ? null : before.get(column));
        append(line, change.after() == null ? null : label(change, column, depth));
      }
    }
    return line.toString();
  }

  private static void append(StringBuilder line, @Nullable String text) {
    line.append(text == null ? -1 : text.length()).append(':').append(text == null ? "" : text);
  }

  private boolean isUnbound(Change change, String column) {
    return !unbound.isEmpty() && unbound.contains(new ColumnName(change.table(), column));
  }

  /**
   * The old value of a timestamp that a trigger keeps, such as updated_at, is not bound. Someone
   * else's edit to any other column moves it too, and should not void the approval.
   */
  private boolean ignoresOld(Change change, String column) {
    VolatileColumn volatileColumn = volatileColumn(change, column);
    return isUnbound(change, column)
        || (volatileColumn != null
            && volatileColumn.stamp()
            && change.after() != null
            && isLabelled(change, column));
  }

  private @Nullable VolatileColumn volatileColumn(Change change, String column) {
    return volatileColumns.getOrDefault(change.table(), Map.of()).get(column);
  }

  /** The changed columns whose new value is not bound exactly. */
  List<String> setAtCommit(Change change) {
    return change.after() == null
        ? List.of()
        : change.changed().stream()
            .filter(column -> isUnbound(change, column) || isLabelled(change, column))
            .toList();
  }

  private boolean isLabelled(Change change, String column) {
    String label = label(change, column, 0);
    return label != null && label.indexOf(FENCE) >= 0;
  }

  /** The column's new value, with its varying parts replaced. */
  @Nullable String label(Change change, String column) {
    return label(change, column, REFERENCE_DEPTH);
  }

  private @Nullable String label(Change change, String column, int depth) {
    String value = change.row().get(column);
    VolatileColumn volatileColumn = volatileColumn(change, column);
    if (value == null) {
      return null;
    }
    if (volatileColumn != null
        && change.changed().contains(column)
        && !volatileColumn.steady().contains(Tokens.mark(value))) {
      value =
          volatileColumn.meanings().stream().anyMatch(ValueOrigin::takesWholeCell)
              ? FENCE + "free" + FENCE
              : labelTokens(value, volatileColumn, depth);
    }
    // The verifier and the executor may connect from different hosts, which two dry runs cannot
    // show.
    if (change.byTrigger() && session.isClientAddress(value)) {
      return FENCE + "address" + FENCE;
    }
    return value.replace(session.login(), FENCE + "login" + FENCE);
  }

  private String labelTokens(String value, VolatileColumn volatileColumn, int depth) {
    StringBuilder labelled = new StringBuilder();
    int copied = 0;
    for (Tokens.Token token : tokens(value)) {
      String label = null;
      for (int i = 0;
          label == null
              && i < volatileColumn.meanings().size()
              && !volatileColumn.steady().contains(token.mark());
          i++) {
        label = explain(token.text(), volatileColumn.meanings().get(i), depth);
      }
      if (label != null) {
        labelled.append(value, copied, token.start()).append(FENCE).append(label).append(FENCE);
        copied = token.end();
      }
    }
    return labelled.append(value, copied, value.length()).toString();
  }

  boolean explains(String token, ValueOrigin origin) {
    return explain(token, origin, 0) != null;
  }

  private @Nullable String explain(String token, ValueOrigin origin, int depth) {
    return switch (origin.kind()) {
      case TIME -> {
        Long offset = Times.offset(token, session);
        yield offset == null ? null : "time" + offset;
      }
      case CLOCK -> Times.isClockReading(token, session) ? "clock" : null;
      case REFERENCE -> reference(token, origin, depth);
      // A row's xmin shows only the low 32 bits.
      case TRANSACTION ->
          is(token, session.transactionId()) || is(token, session.transactionId() & 0xFFFF_FFFFL)
              ? "transaction"
              : null;
      case PROCESS -> is(token, session.processId()) ? "process" : null;
      case PORT -> is(token, session.clientPort()) ? "port" : null;
      case FRESH, DERIVED -> null;
    };
  }

  /** Either half of a token such as 0.1042 may be a key too, as in the path of a tree's node. */
  private @Nullable String reference(String token, ValueOrigin origin, int depth) {
    Change maker = maker(origin, token);
    if (maker != null) {
      return "key of " + origin.key() + (depth == 0 ? "" : rowLabel(maker, depth - 1));
    }
    int dot = token.indexOf('.');
    if (dot < 0) {
      return null;
    }
    String left = reference(token.substring(0, dot), origin, depth);
    String right = reference(token.substring(dot + 1), origin, depth);
    return left == null && right == null
        ? null
        : Objects.requireNonNullElse(left, token.substring(0, dot))
            + "."
            + Objects.requireNonNullElse(right, token.substring(dot + 1));
  }

  private static boolean is(String token, long number) {
    return token.equals(Long.toString(number));
  }

  /**
   * A hash of the row that a generated key names, which stands in for the key in references to it.
   */
  private String rowLabel(Change maker, int depth) {
    String label = rowLabels.get(depth).get(maker);
    if (label == null) {
      label = Hashes.sha256(referrers.getOrDefault(maker, 0) + line(maker, column -> true, depth));
      rowLabels.get(depth).put(maker, label);
    }
    return label;
  }
}
