package dev.countersign.guard.catalog;

import dev.countersign.guard.syntax.References;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What one function can call, read and write, followed through other functions and views. It comes
 * from the parsed bodies and errs on the side of more: every branch counts, and so does every
 * overload, in every schema that a bare name could mean. For what its writes set off in turn, see
 * {@link SideEffects}.
 */
public final class Reach {
  /** Built-in functions that run SQL which they are given as text. */
  private static final Pattern RUNS_SQL =
      Pattern.compile("(query|table|cursor|schema|database)_to_xml.*|ts_stat|ts_rewrite");

  /** Of Countersign's functions a user's can call only these, such as {@code dry_run}. */
  private static final String OWN_SCHEMA = "countersign";

  private final Map<Long, Routine> calls = new LinkedHashMap<>();
  private final Map<Long, Relation> relations = new LinkedHashMap<>();
  private final Set<Write> writes = new HashSet<>();
  private final Set<String> columns = new HashSet<>();
  private final Set<References.Trait> traits = EnumSet.noneOf(References.Trait.class);
  private boolean readsSystemCatalogs;

  Reach(Routine start, Catalog catalog, FunctionBodies bodies) {
    new Walk(catalog, bodies).from(start);
  }

  /** The function itself, and every other that it can call, built-in ones included. */
  public Collection<Routine> calls() {
    return Collections.unmodifiableCollection(calls.values());
  }

  /** The tables and views that it reads or writes, and those under the views. */
  public Collection<Relation> relations() {
    return Collections.unmodifiableCollection(relations.values());
  }

  public Set<Write> writes() {
    return Collections.unmodifiableSet(writes);
  }

  /** Whether it may read a column of this name, by name or as part of a whole row. */
  public boolean mayRead(String column) {
    return columns.contains(column) || columns.contains("");
  }

  public boolean readsSystemCatalogs() {
    return readsSystemCatalogs;
  }

  public boolean has(References.Trait trait) {
    return traits.contains(trait);
  }

  /** Whether it may do more than is listed here, by SQL that is built at run time or unreadable. */
  public boolean isOpen() {
    return has(References.Trait.DYNAMIC) || has(References.Trait.UNKNOWN);
  }

  private final class Walk {
    private final Catalog catalog;
    private final FunctionBodies bodies;
    private final Deque<Routine> pending = new ArrayDeque<>();

    Walk(Catalog catalog, FunctionBodies bodies) {
      this.catalog = catalog;
      this.bodies = bodies;
    }

    void from(Routine start) {
      call(start);
      while (!pending.isEmpty()) {
        Routine routine = pending.remove();
        Routine.Body body = routine.body();
        if (body != null && !routine.name().schema().equals(OWN_SCHEMA)) {
          addResolved(body);
          addNamed(bodies.references(routine));
        } else if (RUNS_SQL.matcher(routine.name().name()).matches()) {
          traits.add(References.Trait.UNKNOWN);
        }
      }
    }

    private void addResolved(Routine.Body body) {
      catalog.routines(body.functions()).forEach(this::call);
      for (long oid : body.relations()) {
        catalog.relation(oid).ifPresentOrElse(this::read, () -> readsSystemCatalogs = true);
        columns.add("");
        if (body.writes()) {
          writes.addAll(Write.anyTo(oid));
        }
      }
    }

    private void addNamed(References names) {
      traits.addAll(names.traits());
      columns.addAll(names.columns());
      bodies.routinesIn(names).forEach(this::call);
      for (References.Name name : names.relations()) {
        bodies.relationsLike(name).forEach(this::read);
        readsSystemCatalogs |= bodies.isSystemCatalog(name);
      }
      for (References.Target target : names.targets()) {
        bodies
            .relationsLike(target.table())
            .forEach(
                table -> writes.add(new Write(table.oid(), target.operation(), target.column())));
      }
    }

    private void call(Routine routine) {
      if (calls.putIfAbsent(routine.oid(), routine) == null) {
        pending.add(routine);
      }
    }

    private void read(Relation named) {
      if (relations.containsKey(named.oid())) {
        return;
      }
      for (Relation relation : catalog.reach(named)) {
        relations.put(relation.oid(), relation);
        catalog.viewFunctions(relation).forEach(this::call);
        if (relation.isView()) {
          // A view can give a column any name.
          columns.add("");
          readsSystemCatalogs |=
              relation.sources().stream().anyMatch(oid -> catalog.relation(oid).isEmpty());
        }
      }
    }
  }
}
