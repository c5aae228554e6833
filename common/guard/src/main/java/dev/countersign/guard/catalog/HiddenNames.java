package dev.countersign.guard.catalog;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names that only hidden things have: relations, columns, keys, functions and schemas. */
public final class HiddenNames {
  private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$]*+");

  private final Set<String> names = new HashSet<>();

  /** Those of them that are not one word, such as "Price List". */
  private final List<String> phrases;

  HiddenNames(AgentView view) {
    Set<String> shown = new HashSet<>(view.agent().allowedSchemas());
    Catalog.Contents all = view.catalog().contents();
    for (Relation relation : all.relations()) {
      names.add(relation.name().name());
      names.add(relation.name().schema());
      relation.indexes().forEach(index -> names.add(index.name()));
      relation.foreignKeys().forEach(key -> names.add(key.name()));
    }
    for (Relation relation : view.relations()) {
      shown.add(relation.name().name());
      view.indexes(relation).forEach(index -> shown.add(index.name()));
      view.foreignKeys(relation).forEach(key -> shown.add(key.name()));
      relation.attributes().stream()
          .map(Relation.Attribute::name)
          .filter(column -> !view.grant(relation).shows(column))
          .forEach(names::add);
    }
    for (Routine routine : all.routines()) {
      (view.canSee(routine) ? shown : names).add(routine.name().name());
      if (view.canSee(routine)) {
        shown.add(routine.name().schema());
      }
    }
    names.removeAll(shown);
    phrases = names.stream().filter(name -> !WORD.matcher(name).matches()).toList();
  }

  public static Stream<String> words(String text) {
    return WORD.matcher(text).results().map(match -> match.group());
  }

  /** Whether the text holds any of them, or a name of Countersign's own, other than those known. */
  public boolean occurIn(String text, Set<String> known) {
    return words(text)
            .anyMatch(
                word ->
                    !known.contains(word)
                        && (names.contains(word) || word.startsWith("countersign")))
        || phrases.stream().anyMatch(text::contains);
  }
}
