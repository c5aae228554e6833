package dev.countersign.guard.errors;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.HiddenNames;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.guard.errors.RaisedMessage.Filling;
import dev.countersign.model.QualifiedName;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides how much of an error's message an agent may read. The server may speak any language, so
 * this goes by the error's code, its fields and where it arose, and never by its wording.
 *
 * <p>A message can repeat any word that the agent wrote, sent, computed or stored. Looking for
 * hidden names there would tell the agent which of its guesses exist. So they are looked for only
 * in text that the agent cannot steer.
 */
final class ErrorText {
  /**
   * Errors about a statement's own text, whose names the guard has resolved. 42501 and 42P17 are
   * about privileges and policies, which can belong to hidden objects.
   */
  private static final Pattern ABOUT_THE_TEXT = Pattern.compile("(?!42501|42P17)42...|0A000|21000");

  /** Data exceptions repeat a value, except that 2200H names a sequence. */
  private static final Pattern ABOUT_A_VALUE = Pattern.compile("(?!2200H)22...");

  private static final Set<String> OPERATIONS = Set.of("INSERT", "UPDATE", "DELETE", "TRUNCATE");

  private final DatabaseError error;
  private final @Nullable CheckedStatement statement;
  private final AgentView view;
  private final Set<String> columns = new HashSet<>();

  ErrorText(DatabaseError error, @Nullable CheckedStatement statement, AgentView view) {
    this.error = error;
    this.statement = statement;
    this.view = view;
    Set<QualifiedName> involved =
        new HashSet<>(statement == null ? Set.of() : statement.relations());
    table().ifPresent(involved::add);
    involved.forEach(name -> view.relation(name).map(view::columns).ifPresent(columns::addAll));
  }

  /** Empty if the whole message is withheld. */
  Optional<String> shown() {
    String state = error.sqlstate();
    if (table()
        .filter(t -> view.catalog().relation(t).isPresent() && !view.canSee(t))
        .isPresent()) {
      return Optional.empty();
    }
    List<RaisedMessage> raisable = RaisedMessages.in(error.context(), view);
    List<RaisedMessage> fitting =
        raisable.stream().filter(each -> each.hasWords() && each.fits(error.message())).toList();
    if (!fitting.isEmpty()) {
      return fitting.stream().allMatch(each -> namesNothingHidden(each.literals()))
          ? Optional.of(raised(fitting))
          : Optional.empty();
    }
    if (state.startsWith("23") && error.schema() != null) {
      return violation();
    }
    boolean shown =
        ABOUT_A_VALUE.matcher(state).matches()
            ? !valuesAreSecret() && raisable.stream().allMatch(RaisedMessage::hasWords)
            : error.context() == null && ABOUT_THE_TEXT.matcher(state).matches();
    return shown ? Optional.of(error.message()) : Optional.empty();
  }

  /** A deferred trigger's error belongs to no one statement, so it could hold any masked value. */
  private boolean valuesAreSecret() {
    return error.crossedTenants()
        || (statement == null
            ? !view.masks().isEmpty()
            : statement.errorMayHoldMasked(error.context() != null));
  }

  /** A violated constraint, in words of our own, from the error's fields. */
  private Optional<String> violation() {
    String constraint = error.constraint();
    boolean ownDdl = statement != null && statement.isDdl();
    if (!ownDdl && !mayName(constraint, error.column())) {
      return Optional.empty();
    }
    String kind =
        switch (error.sqlstate()) {
          case "23502" -> "not-null constraint";
          case "23001", "23503" -> "foreign key constraint";
          case "23505" -> "unique constraint";
          case "23514" -> constraint == null ? "partition bounds" : "check constraint";
          case "23P01" -> "exclusion constraint";
          default -> "constraint";
        };
    return Optional.of(
        "The change violates the "
            + kind
            + quoted(" ", constraint)
            + quoted(" of column ", error.column())
            + quoted(" of table ", error.table())
            + quoted(" of type ", error.dataType()));
  }

  /** PostgreSQL builds a constraint's name from its table's and its columns'. */
  private boolean mayName(@Nullable String constraint, @Nullable String column) {
    Optional<Relation> table = table().flatMap(view::relation);
    if (table.isEmpty()) {
      return error.table() == null && view.canQualifyWith(String.valueOf(error.schema()));
    }
    return (column == null || columns.contains(column))
        && (constraint == null
            || (namesNothingHidden(constraint)
                && table.get().attributes().stream()
                    .map(Relation.Attribute::name)
                    .noneMatch(name -> !columns.contains(name) && constraint.contains(name))));
  }

  private static String quoted(String before, @Nullable String name) {
    return name == null ? "" : before + '"' + name + '"';
  }

  /** The message, with "..." for each part that the agent may not see. */
  private String raised(List<RaisedMessage> sources) {
    String message = error.message();
    BitSet masked = new BitSet();
    for (RaisedMessage source : sources) {
      Set<String> known = source.takesNames() ? knownWords(source) : Set.of();
      Predicate<RaisedMessage.Span> unknown =
          span -> !HiddenNames.words(span.in(message)).allMatch(known::contains);
      List<RaisedMessage.Span> spans = source.spans(message);
      // A hidden table's trigger fills in that table's values.
      boolean secret =
          valuesAreSecret()
              || spans.stream().filter(span -> span.filling() == Filling.NAME).anyMatch(unknown);
      for (RaisedMessage.Span span : spans) {
        boolean mask =
            switch (span.filling()) {
              case VALUE -> secret;
              case NAME -> secret && !known.contains(span.in(message));
              case ERROR -> secret || unknown.test(span);
            };
        if (mask) {
          masked.set(span.start(), span.end());
        }
      }
    }
    StringBuilder shown = new StringBuilder();
    int from = 0;
    for (int at = masked.nextSetBit(0); at >= 0; at = masked.nextSetBit(from)) {
      shown.append(message, from, at).append("...");
      from = masked.nextClearBit(at);
    }
    return shown.append(message, from, message.length()).toString();
  }

  private Set<String> knownWords(RaisedMessage source) {
    return Stream.of(
            columns.stream(),
            OPERATIONS.stream(),
            Stream.of(AgentView.SYSTEM_SCHEMA, source.literals()),
            view.agent().allowedSchemas().stream(),
            view.relations().stream().map(relation -> relation.name().name()))
        .flatMap(names -> names.flatMap(HiddenNames::words))
        .collect(Collectors.toSet());
  }

  private boolean namesNothingHidden(String text) {
    return !view.hiddenNames().occurIn(text, columns);
  }

  private Optional<QualifiedName> table() {
    return error.schema() == null || error.table() == null
        ? Optional.empty()
        : Optional.of(new QualifiedName(error.schema(), error.table()));
  }
}
