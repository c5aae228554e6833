package dev.countersign.guard.catalog;

import dev.countersign.guard.syntax.References;
import dev.countersign.model.QualifiedName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parses one catalog's functions when they are first needed, and looks up the names in them. */
final class FunctionBodies {
  private final Catalog catalog;
  private final Catalog.Contents contents;
  private final Map<String, List<Routine>> routinesByBareName;
  private final Map<String, List<Relation>> relationsByBareName;
  private final Map<Long, References> parsed = new ConcurrentHashMap<>();
  private final Map<Long, Reach> reaches = new ConcurrentHashMap<>();

  FunctionBodies(Catalog catalog, Catalog.Contents contents) {
    this.catalog = catalog;
    this.contents = contents;
    routinesByBareName =
        contents.routines().stream().collect(Collectors.groupingBy(each -> each.name().name()));
    relationsByBareName =
        contents.relations().stream().collect(Collectors.groupingBy(each -> each.name().name()));
  }

  Reach reach(Routine routine) {
    return reaches.computeIfAbsent(routine.oid(), oid -> new Reach(routine, catalog, this));
  }

  /** The relations that a name in a function's body could mean. */
  List<Relation> relationsLike(References.Name name) {
    Stream<Relation> candidates =
        name.isExact()
            ? relationsByBareName.getOrDefault(name.name(), List.of()).stream()
            : contents.relations().stream().filter(each -> each.kind() != 'f');
    return candidates.filter(each -> name.matches(each.name())).toList();
  }

  boolean isSystemCatalog(References.Name name) {
    return Stream.of(AgentView.SYSTEM_SCHEMA, Objects.requireNonNullElse(name.schema(), ""))
        .map(schema -> new QualifiedName(schema, name.name()))
        .anyMatch(each -> name.matches(each) && contents.otherRelations().contains(each));
  }

  /** The functions that a body could call: by name, as a field, or by an operator or a cast. */
  Stream<Routine> routinesIn(References body) {
    Stream<Routine> named =
        body.functions().stream()
            .flatMap(name -> routinesNamed(name.name()).filter(f -> name.matches(f.name())));
    Stream<Routine> asFields =
        body.fields().stream()
            .flatMap(this::routinesNamed)
            .filter(each -> each.unary() && each.origin() == Origin.USER);
    Stream<Long> ofOperators =
        contents.operators().stream()
            .filter(operator -> body.operators().contains(operator.name().name()))
            .map(Catalog.Operator::function);
    Stream<Long> ofCasts =
        contents.types().stream()
            .filter(type -> !type.functions().isEmpty())
            .filter(type -> body.types().stream().anyMatch(name -> name.matches(type.name())))
            .flatMap(type -> type.functions().stream());
    return Stream.of(
            named,
            asFields,
            catalog.routines(Stream.concat(ofOperators, ofCasts).toList()).stream())
        .flatMap(Function.identity());
  }

  Stream<Routine> routinesNamed(String name) {
    return routinesByBareName.getOrDefault(name, List.of()).stream();
  }

  /** The names in the body of a function that is not built in. */
  References references(Routine routine) {
    Routine.Body body = Objects.requireNonNull(routine.body());
    return parsed.computeIfAbsent(
        routine.oid(),
        oid ->
            switch (body.language()) {
              case SQL -> References.ofSql(body.source(), catalog.parser());
              case PLPGSQL -> References.ofPlPgSql(body.header(), body.source(), catalog.parser());
              case NATIVE -> References.none();
              case TRUSTED, UNTRUSTED -> References.unknown();
            });
  }
}
