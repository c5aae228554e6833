package dev.countersign.guard.analysis;

import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.syntax.Node;
import dev.countersign.guard.syntax.Refusals;
import dev.countersign.guard.syntax.SqlText;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Resolves references to columns and fields, any of which PostgreSQL might take for a call. */
final class ColumnResolver {
  private static final Set<String> SYSTEM =
      Set.of("ctid", "xmin", "xmax", "cmin", "cmax", "tableoid");
  private static final Pattern ANONYMOUS_FIELD = Pattern.compile("f[1-9][0-9]*");

  private static final int MAX_INDEXED = 300_000;

  private final AgentView view;
  private final SqlText text;
  private final NameResolver names;
  private final Authors authors;
  private final MaskedValues masks;
  private final Set<String> fields = new HashSet<>();
  private final Map<Namespace, Map<String, List<Source.Column>>> indexes = new IdentityHashMap<>();
  private int indexed;

  ColumnResolver(
      AgentView view, SqlText text, NameResolver names, Authors authors, MaskedValues masks) {
    this.masks = masks;
    this.view = view;
    this.text = text;
    this.names = names;
    this.authors = authors;
  }

  static boolean endsInStar(List<Node> parts) {
    return parts.get(parts.size() - 1).is("A_Star");
  }

  /** Whether a value is {@code t.*} or {@code (value).*}, which stand for several in a list. */
  static boolean isStar(Node value) {
    return (value.is("ColumnRef") && endsInStar(value.list("fields")))
        || (value.is("A_Indirection") && endsInStar(value.list("indirection")));
  }

  /** Notes names that the statement itself gives to the fields of some row. */
  void noteFields(List<String> given) {
    fields.addAll(given);
  }

  /** Returns the source whose whole row the reference means, if it does. */
  Optional<Source> reference(Node reference, Scope scope) {
    List<String> parts = reference.names("fields");
    String name = parts.get(parts.size() - 1);
    if (name.isEmpty()) {
      masks.enter(reference, star(reference, scope, false).mask());
    } else if (parts.size() == 1) {
      return bare(name, reference, scope);
    } else {
      member(qualifier(parts, reference, scope), name, reference);
    }
    return Optional.empty();
  }

  /** {@code *} or {@code t.*}; only in a select list can it be spelt out. */
  Output star(Node reference, Scope scope, boolean inList) {
    List<String> parts = reference.names("fields");
    Namespace names =
        parts.size() == 1 ? scope.names() : Namespace.of(qualifier(parts, reference, scope));
    boolean allHidden = true;
    for (Source owner : names.owners()) {
      authors.read(owner);
      if (inList) {
        allHidden &= owner.hideColumns();
      } else {
        wholeRow(owner, reference);
      }
    }
    if (!allHidden) {
      int first = text.indexOf(reference);
      text.replace(
          first,
          first + 2 * (parts.size() - 1),
          names.columns().stream()
              .map(ColumnResolver::qualified)
              .collect(Collectors.joining(", ")));
    }
    return names.output();
  }

  void wholeRow(Source source, Node at) {
    if (!source.hideColumns()) {
      throw text.refuse(Refusals.needsColumnList(source.name, source.output.columns()), at);
    }
  }

  /** {@code source.name}: a column, or else a function of the row. */
  void member(Source source, String name, Node at) {
    authors.read(source);
    if (source.output.columns().contains(name) || isSystemColumn(source, name)) {
      masks.enter(at, source.output.maskOf(name));
      if (!source.output.isCertain(name)) {
        names.field(name, List.of(source), at);
      }
    } else if (names.field(name, List.of(source), at).map(authors::called).isPresent()) {
      wholeRow(source, at);
      masks.tested(source.output.mask(), at);
    } else if (!source.output.open() || !isFieldName(name)) {
      throw missing(name, List.of(source), at);
    }
  }

  /** {@code (value).name}, where only PostgreSQL knows the value's type. */
  void field(String name, Node at) {
    if (names.field(name, List.of(), at).map(authors::called).isEmpty() && !isFieldName(name)) {
      throw missing(name, List.of(), at);
    }
  }

  /** A column that a statement assigns, or that an index or a key is on. */
  void require(Source table, String name, Node at) {
    if (!table.output.columns().contains(name)) {
      throw missing(name, List.of(table), at);
    }
  }

  /** A column of USING, on one side of its join. */
  Source.Column inJoin(String name, Namespace side, Node at) {
    side.owners().stream()
        .filter(owner -> owner.hidden.names().contains(name))
        .forEach(Source::hideColumns);
    List<Source.Column> found = find(side, name);
    if (!found.isEmpty()) {
      return found.get(0);
    }
    if (side.isOpen() && isFieldName(name)) {
      return new Source.Column(name, side.owners().get(0), Mask.NONE);
    }
    throw missing(name, side.owners(), at);
  }

  private Optional<Source> bare(String name, Node reference, Scope scope) {
    List<Source> searched = new ArrayList<>();
    boolean shadowed = false;
    for (Namespace level : scope.levels()) {
      for (Source owner : level.owners()) {
        if (isSystemColumn(owner, name)) {
          return Optional.empty();
        }
        shadowed |= owner.hidden.names().contains(name) && !owner.hideColumns();
      }
      List<Source.Column> found = find(level, name);
      if (found.size() > 1) {
        throw text.refuse(Suggestions.ambiguous(name, found), reference);
      } else if (found.size() == 1) {
        authors.read(found.get(0).source());
        masks.enter(reference, found.get(0).mask());
        if (shadowed) {
          text.replace(text.indexOf(reference), text.indexOf(reference), qualified(found.get(0)));
        }
        return Optional.empty();
      }
      searched.addAll(level.owners());
    }
    Optional<Source> row = scope.table(name);
    if (row.isPresent()) {
      authors.read(row.get());
      wholeRow(row.get(), reference);
      masks.enter(reference, row.get().output.mask());
    } else if (!isFieldName(name) || searched.stream().noneMatch(source -> source.output.open())) {
      throw missing(name, searched, reference);
    }
    return row;
  }

  private Source qualifier(List<String> parts, Node reference, Scope scope) {
    String name = parts.get(parts.size() - 2);
    Optional<Source> source = scope.table(name);
    if (parts.size() > 2) {
      QualifiedName table = new QualifiedName(parts.get(parts.size() - 3), name);
      source =
          scope.levels().stream()
              .flatMap(level -> level.tables().stream())
              .filter(
                  each ->
                      each.name.equals(name)
                          && each.relation != null
                          && each.relation.name().equals(table))
              .findFirst();
    }
    return source.orElseThrow(() -> text.refuse(Suggestions.notInFrom(name, scope), reference));
  }

  private List<Source.Column> find(Namespace level, String name) {
    indexed += indexes.containsKey(level) ? 0 : level.columns().size();
    if (indexed > MAX_INDEXED) {
      throw Refusals.tooComplex("The statement's tables and subqueries have too many columns");
    }
    return level.columns().isEmpty()
        ? List.of()
        : indexes
            .computeIfAbsent(
                level,
                all -> all.columns().stream().collect(Collectors.groupingBy(Source.Column::name)))
            .getOrDefault(name, List.of());
  }

  private boolean isFieldName(String name) {
    return fields.contains(name)
        || view.fieldNames().contains(name)
        || ANONYMOUS_FIELD.matcher(name).matches();
  }

  private static boolean isSystemColumn(Source source, String name) {
    return SYSTEM.contains(name) && source.relation != null && source.relation.kind() != 'v';
  }

  private static String qualified(Source.Column column) {
    if (column.source().name.isEmpty()) {
      throw new Refusal(
          Reason.INSUFFICIENT_PRIVILEGE,
          "The agent's role cannot use this column without its table's name",
          "Give each subquery an alias.");
    }
    return Sql.identifier(column.source().name) + "." + Sql.identifier(column.name());
  }

  private Refusal missing(String name, List<Source> searched, Node at) {
    return text.refuse(Suggestions.column(name, searched, view), at);
  }
}
