package dev.countersign.guard.catalog;

import dev.countersign.guard.syntax.Lexer;
import dev.countersign.guard.syntax.Token;
import dev.countersign.model.QualifiedName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the names of all relations that could bear on a statement: those that it names, and those
 * behind them through views, inheritance, foreign keys, triggers and functions. A change to any
 * other relation cannot alter the guard's decision. Names have no schema, and every word of the SQL
 * counts as one, so that a new relation which takes over a name is noticed too.
 */
public final class Footprint {
  private final Catalog catalog;
  private final Set<String> names = new HashSet<>();
  private final Set<Long> relations = new HashSet<>();
  private final Set<Long> routines = new HashSet<>();
  private final Deque<Relation> pending = new ArrayDeque<>();
  private boolean open;

  /** The functions that users' operators and casts run, which SQL calls without naming them. */
  private record Implicit(List<Routine> routines) {}

  private Footprint(Catalog catalog) {
    this.catalog = catalog;
  }

  /**
   * Empty if there are more than {@code most} names, or a function runs SQL that cannot be read.
   *
   * @param named the relations that the guard found in the text
   */
  public static Optional<Set<String>> of(
      String sql, Set<QualifiedName> named, AgentView view, int most) {
    Catalog catalog = view.catalog();
    Footprint footprint = new Footprint(catalog);
    named.forEach(name -> catalog.relation(name).ifPresent(footprint::add));
    words(sql)
        .forEach(
            word -> {
              footprint.names.add(word);
              catalog.routinesNamed(word).forEach(footprint::call);
            });
    view.derived(Implicit.class, () -> implicit(catalog)).routines().forEach(footprint::call);
    while (!footprint.pending.isEmpty() && footprint.names.size() <= most) {
      footprint.follow(footprint.pending.remove());
    }
    return footprint.open || footprint.names.size() > most
        ? Optional.empty()
        : Optional.of(footprint.names);
  }

  private static Implicit implicit(Catalog catalog) {
    Catalog.Contents all = catalog.contents();
    return new Implicit(
        catalog.routines(
            Stream.concat(
                    all.operators().stream().map(Catalog.Operator::function),
                    all.types().stream().flatMap(type -> type.functions().stream()))
                .toList()));
  }

  private void add(Relation relation) {
    if (relations.add(relation.oid())) {
      names.add(relation.name().name());
      pending.add(relation);
    }
  }

  private void follow(Relation relation) {
    catalog.children(relation).forEach(this::add);
    catalog.linksTo(relation.root()).forEach(link -> add(link.child()));
    List<Long> others = new ArrayList<>(relation.parents());
    others.addAll(relation.sources());
    for (Hook hook : catalog.hooks(relation)) {
      others.addAll(hook.relations());
      catalog.routines(hook.functions()).forEach(this::call);
    }
    others.forEach(oid -> catalog.relation(oid).ifPresent(this::add));
  }

  private void call(Routine routine) {
    if (routines.contains(routine.oid())) {
      return;
    }
    Reach reach = catalog.reach(routine);
    open |= reach.isOpen();
    reach.relations().forEach(this::add);
    for (Routine called : reach.calls()) {
      Routine.Body body = called.body();
      if (routines.add(called.oid()) && body != null) {
        words(body.source()).forEach(names::add);
      }
    }
  }

  private static Stream<String> words(String sql) {
    return Lexer.tokens(sql).stream()
        .filter(token -> token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.QUOTED_NAME)
        .map(
            token ->
                token.kind() == Token.Kind.WORD ? folded(token.in(sql)) : unquoted(token.in(sql)));
  }

  /** PostgreSQL folds only ASCII letters. */
  private static String folded(String word) {
    StringBuilder folded = new StringBuilder(word.length());
    word.chars().forEach(c -> folded.append((char) (c < 128 ? Character.toLowerCase(c) : c)));
    return folded.toString();
  }

  private static String unquoted(String name) {
    return name.substring(name.indexOf('"') + 1, name.length() - 1).replace("\"\"", "\"");
  }
}
