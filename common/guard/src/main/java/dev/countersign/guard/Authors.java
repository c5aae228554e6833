package dev.countersign.guard;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.rules.ColumnName;
import dev.countersign.rules.QualifiedName;
import dev.countersign.rules.effect.Authorship;
import dev.countersign.rules.effect.TableShape;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Gathers a statement's {@link Authorship} while the rest of the guard walks it. */
final class Authors {
  private static final Set<String> UUID_GENERATORS =
      Set.of(
          "gen_random_uuid",
          "uuidv4",
          "uuidv7",
          "uuid_generate_v1",
          "uuid_generate_v1mc",
          "uuid_generate_v4",
          "uuid_generate_v7");
  private static final Set<String> NOW =
      Set.of("now", "transaction_timestamp", "current_timestamp");
  private static final Set<String> VARYING =
      Set.of(
          "now",
          "transaction_timestamp",
          "statement_timestamp",
          "clock_timestamp",
          "timeofday",
          "age",
          "random",
          "random_normal",
          "array_sample",
          "array_shuffle",
          "gen_random_bytes",
          "gen_salt");

  /** Text that a date or time type reads as the present. */
  private static final Pattern PRESENT =
      Pattern.compile("\\s*(now|today|tomorrow|yesterday)\\s*", Pattern.CASE_INSENSITIVE);

  private final Catalog catalog;
  private final Set<QualifiedName> targets = new HashSet<>();
  private final Map<ColumnName, Authorship.Source> assignments = new HashMap<>();
  private final Map<Long, List<Relation>> holders = new HashMap<>();

  /** Values that are all of an assignment or of an argument. */
  private final Set<JsonNode> whole = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Arguments of a writing function that vary only as a preview's labels can follow. */
  private final Set<JsonNode> bare = Collections.newSetFromMap(new IdentityHashMap<>());

  private int valueDepth;
  private int argumentDepth;
  private boolean callsWriter;
  private boolean varies;
  private boolean steersUuid;

  Authors(Catalog catalog) {
    this.catalog = catalog;
  }

  Authorship authorship() {
    return new Authorship(
        Set.copyOf(targets), Map.copyOf(assignments), steersUuid || (callsWriter && varies));
  }

  void target(Relation relation) {
    holders(relation).forEach(table -> targets.add(table.root()));
  }

  void assign(Relation relation, String column, Node value) {
    if (value.is("SetToDefault")) {
      return;
    }
    whole.add(value.body());
    note(
        relation,
        column,
        isConstant(value)
            ? Authorship.Source.CONSTANT
            : isUuidGenerator(value)
                ? Authorship.Source.UUID_GENERATOR
                : Authorship.Source.EXPRESSION);
  }

  void assignExpression(Relation relation, String column) {
    note(relation, column, Authorship.Source.EXPRESSION);
  }

  /** Runs a walk of something whose values a writing function could be handed. */
  <T> T inValues(Supplier<T> walk) {
    valueDepth++;
    T result = walk.get();
    valueDepth--;
    return result;
  }

  void inValues(Runnable walk) {
    valueDepth++;
    walk.run();
    valueDepth--;
  }

  void call(Node call, Callee callee, Runnable walkArguments) {
    for (Node argument : call.list("args")) {
      Node value = argument.is("NamedArgExpr") ? argument.get("arg") : argument;
      whole.add(value.body());
      if (callee.mayWrite()) {
        bare.add(value.body());
      }
      if (callee.cast() != null) {
        cast(value, callee.cast());
      }
    }
    if (UUID_GENERATORS.contains(callee.name())) {
      steersUuid |= call.has("args") || !whole.contains(call.body());
      varies |= valueDepth > 0 && !bare.contains(call.body());
    } else if (VARYING.contains(callee.name())) {
      varying(call);
    }
    if (callee.mayWrite() && !UUID_GENERATORS.contains(callee.name())) {
      callsWriter = true;
      varies |= argumentDepth > 0;
      argumentDepth++;
      inValues(walkArguments);
      argumentDepth--;
    } else {
      walkArguments.run();
    }
  }

  /** A call written as a field. Its argument was walked already, so assume the worst of it. */
  Callee called(Callee callee) {
    callsWriter |= callee.mayWrite();
    varies |= callee.mayWrite();
    steersUuid |= callee.cast() != null && callee.cast().uuid();
    return callee;
  }

  void cast(Node value, DataType type) {
    steersUuid |= type.uuid() && !isConstant(value) && !value.is("ColumnRef");
  }

  /** Lets {@code now() + interval '1 day'} count as bare, if the sum is. */
  void arithmetic(Node sum) {
    List<String> operator = sum.names("name");
    if (bare.contains(sum.body())
        && (operator.equals(List.of("+")) || operator.equals(List.of("-")))
        && isConstant(sum.get("rexpr"))
        && isNow(sum.get("lexpr"))) {
      bare.add(sum.get("lexpr").body());
    }
  }

  void constant(Node constant) {
    if (valueDepth > 0
        && !bare.contains(constant.body())
        && PRESENT.matcher(constant.get("sval").text("sval")).matches()) {
      varies = true;
    }
  }

  void varying(Node node) {
    varies |= valueDepth > 0 && !(bare.contains(node.body()) && isNow(node));
  }

  void read(Source source) {
    varies |= valueDepth > 0 && source.written;
  }

  private void note(Relation relation, String column, Authorship.Source source) {
    for (Relation table : holders(relation)) {
      if (table.shape().column(column).isPresent()) {
        assignments.merge(new ColumnName(table.root(), column), source, Authorship.Source::or);
      } else if (relation.isView()) {
        // The view renames the column, so it could be any of that type.
        Optional<TableShape.Kind> kind =
            relation.shape().column(column).map(TableShape.Column::kind);
        table.shape().columns().stream()
            .filter(each -> kind.isEmpty() || kind.get() == each.kind())
            .forEach(
                each ->
                    assignments.put(
                        new ColumnName(table.root(), each.name()), Authorship.Source.EXPRESSION));
      }
    }
  }

  /** The tables whose rows a write to this relation may change, one for each partition tree. */
  private List<Relation> holders(Relation relation) {
    return holders.computeIfAbsent(
        relation.oid(),
        oid -> {
          Set<QualifiedName> roots = new HashSet<>();
          return catalog.reach(relation).stream()
              .filter(each -> !each.isView() && roots.add(each.root()))
              .toList();
        });
  }

  private static boolean isConstant(Node value) {
    return value.is("TypeCast")
        ? isConstant(value.get("arg"))
        : value.is("A_Const")
            || value.is("ParamRef")
            || (value.is("A_ArrayExpr")
                && value.list("elements").stream().allMatch(Authors::isConstant));
  }

  private static boolean isUuidGenerator(Node value) {
    return value.is("FuncCall")
        && !value.has("args")
        && UUID_GENERATORS.contains(ColumnLabels.of(value));
  }

  private static boolean isNow(Node value) {
    return (value.is("FuncCall") || value.is("SQLValueFunction"))
        && NOW.contains(ColumnLabels.of(value));
  }
}
