package dev.countersign.guard.errors;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.HiddenNames;
import dev.countersign.guard.errors.RaisedMessages.Filling;
import dev.countersign.model.QualifiedName;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides how much of an error's message an agent may read.
 *
 * <p>A message can repeat any word that the agent wrote, sent, computed or stored. Looking for
 * hidden names there would tell the agent which of its guesses exist. So they are looked for only
 * in text that the agent cannot steer; elsewhere a name is shown only if the agent knows it anyway.
 */
final class ErrorText {
  /** PostgreSQL fills these in from its catalogs alone. */
  private static final Pattern OF_OBJECTS =
      Pattern.compile(
          "42501 (permission denied for|must be owner of) (table|view|materialized view|foreign table|sequence|function|type|schema) .*"
              + "|42501 (new row violates|target row violates|query would be affected by) row-level security policy .*\""
              + "|23... (new row for relation|null value in column|(insert or update|update or delete) on table) \".*"
              + "|23... ((duplicate|conflicting) key value|value for domain \\S++) violates .*\"");

  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+\"");

  /** Where PostgreSQL puts a name: in quotes, with a schema, or before a function's arguments. */
  private static final Pattern NAME =
      Pattern.compile(
          "\"[^\"]*+\"|(?<![\\w$])[\\w$]++(?:\\.[\\w$]++)++|(?<=function )[\\w$]++(?=\\()");

  /**
   * Errors about the statement's text, its joins, its locks or its time, which hold no row's value.
   */
  private static final Pattern WITHOUT_VALUES =
      Pattern.compile("(?!42501)(42|40|57)...|55P03|21000");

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
    String message = error.message();
    if (table()
        .filter(t -> view.catalog().relation(t).isPresent() && !view.canSee(t))
        .isPresent()) {
      return Optional.empty();
    }
    boolean onConstraint = state.startsWith("23") && error.schema() != null;
    if (onConstraint && statement != null && statement.isDdl()) {
      // It names the visible table, and the column or constraint that the agent is adding.
      return Optional.of(message);
    }
    if (OF_OBJECTS.matcher(state + " " + message).matches()) {
      // PostgreSQL's own words may be some table's name.
      return wholeIf(namesNothingHidden(message.contains("\"") ? quoted(message) : message));
    }
    List<RaisedMessages.Format> formats = RaisedMessages.behind(message, view.catalog());
    boolean foreign = error.crossedTenants();
    if (!formats.isEmpty()) {
      return formats.stream().allMatch(format -> namesNothingHidden(format.literals()))
          ? Optional.of(raised(formats, foreign))
          : Optional.empty();
    }
    if (foreign && !WITHOUT_VALUES.matcher(state).matches()) {
      return Optional.empty();
    }
    if (state.startsWith("23") || state.equals("42501") || ErrorExplainer.isAuthorsOwn(state)) {
      return wholeIf(onConstraint && namesNothingHidden(message));
    }
    // A data exception repeats a value, except that one about a sequence names it.
    return Optional.of(state.startsWith("22") && !state.equals("2200H") ? message : masked());
  }

  /** With {@code foreign}, the values may come from a row outside the agent's walls. */
  private String raised(List<RaisedMessages.Format> formats, boolean foreign) {
    String message = error.message();
    BitSet masked = new BitSet();
    for (RaisedMessages.Format format : formats) {
      Set<String> known = format.takesNames() ? knownWords(format) : Set.of();
      Predicate<RaisedMessages.Gap> unknown =
          gap -> !HiddenNames.words(gap.in(message)).allMatch(known::contains);
      List<RaisedMessages.Gap> gaps = format.gaps(message);
      // A hidden table's trigger fills in that table's values.
      boolean ofHiddenTable =
          gaps.stream().filter(gap -> gap.filling() == Filling.NAME).anyMatch(unknown);
      for (RaisedMessages.Gap gap : gaps) {
        boolean mask =
            switch (gap.filling()) {
              case VALUE -> foreign || ofHiddenTable;
              case NAME -> (foreign || ofHiddenTable) && !known.contains(gap.in(message));
              case ERROR -> foreign || ofHiddenTable || unknown.test(gap);
            };
        if (mask) {
          masked.set(gap.start(), gap.end());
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

  private Set<String> knownWords(RaisedMessages.Format format) {
    Set<String> known = visibleWords();
    known.addAll(OPERATIONS);
    HiddenNames.words(format.literals()).forEach(known::add);
    return known;
  }

  private String masked() {
    Set<String> known = visibleWords();
    if (statement != null && (error.sqlstate().startsWith("42") || statement.isDdl())) {
      // These are about the statement's own text, and repeat its aliases.
      HiddenNames.words(statement.text()).forEach(known::add);
      HiddenNames.words(statement.text().toLowerCase(Locale.ROOT)).forEach(known::add);
    }
    return NAME.matcher(error.message())
        .replaceAll(
            name -> {
              if (HiddenNames.words(name.group()).allMatch(known::contains)) {
                return Matcher.quoteReplacement(name.group());
              }
              return name.group().startsWith("\"") ? "\"...\"" : "...";
            });
  }

  private Set<String> visibleWords() {
    Set<String> names = new HashSet<>(columns);
    names.add(AgentView.SYSTEM_SCHEMA);
    names.addAll(view.agent().allowedSchemas());
    view.relations().forEach(relation -> names.add(relation.name().name()));
    return names.stream()
        .flatMap(HiddenNames::words)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private boolean namesNothingHidden(String text) {
    return !view.hiddenNames().occurIn(text, columns);
  }

  private Optional<String> wholeIf(boolean shown) {
    return shown ? Optional.of(error.message()) : Optional.empty();
  }

  private Optional<QualifiedName> table() {
    return error.schema() == null || error.table() == null
        ? Optional.empty()
        : Optional.of(new QualifiedName(error.schema(), error.table()));
  }

  private static String quoted(String message) {
    return QUOTED
        .matcher(message)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.joining(" "));
  }
}
