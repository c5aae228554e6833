package dev.countersign.audit.erasure;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.text.Phrases;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One person, as far as the recorded row images show them: which rows are theirs, and which values
 * give them away elsewhere. It does no I/O.
 *
 * <p>An annotated value that tells people apart, such as an email address, is looked for in every
 * record. Any other, such as a date, a short number or a city that many rows have, and the text of
 * the person's own row, is looked for only in the proposals that changed the person's rows.
 */
final class DataSubject {
  private static final int SHORTEST_TEXT = 3;
  private static final int SHORTEST_NUMBER = 7;

  /** With this many other rows, a value no longer tells who is meant. */
  private static final int SHARED_BY = 3;

  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d.*");

  /** Values of some columns of one table. */
  private record Cells(QualifiedName table, Row values) {}

  private record Value(QualifiedName table, String column, String text) {}

  private final SubjectTables tables;
  private final Row named;
  private final List<String> extras;
  private final Set<Row> keys = new HashSet<>();
  private final Set<Cells> references = new HashSet<>();
  private final Set<String> proposals = new HashSet<>();
  private final Set<String> ownText = new HashSet<>();
  private final Map<Value, Set<String>> sharers = new HashMap<>();
  private int rowsNamed;
  private Phrases anywhere = new Phrases();
  private Phrases nearby = new Phrases();

  /**
   * Starts from what the operator gave.
   *
   * @param named the values that pick the row
   * @param extras further values of it, which no image may show
   */
  DataSubject(SubjectTables tables, Row named, List<String> extras) {
    this.tables = tables;
    this.named = named;
    this.extras = extras;
    absorb(tables.own(), named);
  }

  /** Takes in one recorded change. Returns whether that made more rows the person's. */
  boolean learn(String proposal, Change change) {
    SubjectTables.Table table = tables.recordedAs(change.table()).orElse(null);
    if (table == null || change.isErased()) {
      return false;
    }
    int before = keys.size() + references.size();
    if (!owns(change)) {
      images(change).forEach(image -> noteSharer(table, change, image));
      return false;
    }
    proposals.add(proposal);
    Row key = change.key();
    if (key != null && isOwn(table) && !keys.contains(key) && isNamed(images(change).get(0))) {
      rowsNamed++;
    }
    for (Row image : images(change)) {
      absorb(table, image);
      if (key != null && isOwn(table)) {
        Row itsKey = image.project(key.columns());
        keys.add(itsKey);
      }
    }
    return keys.size() + references.size() > before;
  }

  /** An undo of a proposal that changed the person's rows is about those rows too. */
  void learnUndo(String proposal, List<String> undoes) {
    if (undoes.stream().anyMatch(proposals::contains)) {
      proposals.add(proposal);
    }
  }

  boolean wasChangedBy(@Nullable String proposal) {
    return proposals.contains(proposal);
  }

  /** How many different rows have the values that the operator gave. */
  int rowsNamed() {
    return rowsNamed;
  }

  /** Call it when a pass over all changes has taught nothing new, before any search. */
  void settle() {
    anywhere = new Phrases();
    nearby = new Phrases();
    extras.forEach(anywhere::add);
    extras.forEach(nearby::add);
    ownText.forEach(nearby::add);
    sharers.forEach(
        (value, others) -> {
          nearby.add(value.text());
          if (others.size() < SHARED_BY && isDistinctive(value.text())) {
            anywhere.add(value.text());
          }
        });
  }

  /** Whether a statement, a result or a comment holds one of the person's values. */
  boolean isIn(@Nullable String proposal, String text) {
    return (wasChangedBy(proposal) ? nearby : anywhere).occursIn(text);
  }

  /** Whether a change is of one of the person's rows, or of a row that copies their values. */
  boolean isIn(String proposal, Change change) {
    if (change.isErased()) {
      return false;
    } else if (owns(change)) {
      return true;
    }
    Optional<SubjectTables.Table> table = tables.recordedAs(change.table());
    boolean history = change.byTrigger() && table.isEmpty() && wasChangedBy(proposal);
    for (Row image : images(change)) {
      for (String column : image.columns()) {
        String text = image.get(column);
        // Someone else with the same name keeps their row.
        if (text != null
            && table
                .filter(each -> sharers.containsKey(new Value(each.name(), column, text)))
                .isEmpty()
            && (anywhere.occursIn(text) || (history && isText(text) && nearby.occursIn(text)))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean owns(Change change) {
    return tables
        .recordedAs(change.table())
        .filter(
            table -> images(change).stream().anyMatch(image -> owns(table, change.key(), image)))
        .isPresent();
  }

  private boolean owns(SubjectTables.Table table, @Nullable Row key, Row image) {
    if (isOwn(table)
        && (isNamed(image) || (key != null && keys.contains(image.project(key.columns()))))) {
      return true;
    }
    return tables.cascades().stream()
        .filter(cascade -> cascade.child().equals(table.name()))
        .anyMatch(
            cascade ->
                image.columns().containsAll(cascade.childColumns())
                    && references.contains(
                        new Cells(cascade.child(), image.project(cascade.childColumns()))));
  }

  private boolean isOwn(SubjectTables.Table table) {
    return table.name().equals(tables.own().name());
  }

  private boolean isNamed(Row image) {
    return named.columns().stream()
        .allMatch(
            column -> {
              String has = image.has(column) ? image.get(column) : null;
              String given = Objects.requireNonNull(named.get(column));
              return has != null
                  && (tables.own().personal().test(column)
                      ? has.stripTrailing().equalsIgnoreCase(given)
                      : has.stripTrailing().equals(given));
            });
  }

  private void absorb(SubjectTables.Table table, Row image) {
    for (SubjectTables.Cascade cascade : tables.cascades()) {
      if (cascade.parent().equals(table.name())
          && cascade.parentColumns().stream()
              .allMatch(each -> image.has(each) && image.get(each) != null)) {
        String[] values = cascade.parentColumns().stream().map(image::get).toArray(String[]::new);
        references.add(new Cells(cascade.child(), new Row(cascade.childColumns(), values)));
      }
    }
    for (String column : image.columns()) {
      String text = image.get(column);
      if (text != null && table.personal().test(column)) {
        sharers.putIfAbsent(new Value(table.name(), column, text), new HashSet<>());
      } else if (text != null && isOwn(table) && isText(text)) {
        ownText.add(text);
      }
    }
  }

  private void noteSharer(SubjectTables.Table table, Change change, Row image) {
    for (String column : image.columns()) {
      String text = image.get(column);
      Set<String> others = text == null ? null : sharers.get(new Value(table.name(), column, text));
      if (others != null && others.size() < SHARED_BY) {
        others.add((change.key() == null ? image : change.key()).toMap().toString());
      }
    }
  }

  private static List<Row> images(Change change) {
    return Stream.of(change.before(), change.after()).filter(Objects::nonNull).toList();
  }

  private static boolean isDistinctive(String text) {
    return isText(text)
        || (text.chars().filter(Character::isDigit).count() >= SHORTEST_NUMBER
            && !DATE.matcher(text).matches());
  }

  /** Two ideographs are a whole name. */
  private static boolean isText(String text) {
    return text.codePoints().anyMatch(Character::isLetter)
        && text.codePoints()
                .filter(Character::isLetterOrDigit)
                .map(c -> Character.isIdeographic(c) ? 2 : 1)
                .sum()
            >= SHORTEST_TEXT;
  }
}
