package dev.countersign.guard.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.guard.syntax.Parser;
import dev.countersign.model.Annotation;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.SessionDefaults;
import dev.countersign.model.policy.Tenancy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A small catalog that is built in memory, for tests that need no server. */
public final class SampleCatalog {
  private static final String ROLE = "bot";
  private static final Parser PARSER = new Parser();

  private final List<Relation> relations = new ArrayList<>();
  private final List<Routine> routines = new ArrayList<>();
  private final List<Hook> hooks = new ArrayList<>();
  private final List<Annotation> annotations = new ArrayList<>();
  private long lastOid = 20_000;

  /** Has the visible tables customer, orders and note, and the hidden table payroll. */
  public SampleCatalog() {
    table("customer", true, "id", "name", "email");
    table("orders", true, "id", "customer_id", "status");
    table("note", true, "id", "body");
    table("payroll", false, "id", "salary");
    Stream.of("count", "max", "lower", "upper", "length", "left", "to_jsonb", "row_number")
        .forEach(name -> builtIn(name, false));
    builtIn("regexp_matches", true);
  }

  public SampleCatalog personal(String table, String column) {
    ObjectNode pii = Json.MAPPER.createObjectNode().put(Annotation.PII, true);
    annotations.add(
        new Annotation(name(table), column, pii, name(table), column, List.of(), List.of()));
    return this;
  }

  /** A PL/pgSQL function that is labelled IMMUTABLE and takes one argument. */
  public SampleCatalog function(String name, String body) {
    add(name, "x text", "text", body);
    return this;
  }

  /** A PL/pgSQL trigger on inserts. Its function has the same name. */
  public SampleCatalog trigger(String table, String name, String body) {
    long relation =
        relations.stream()
            .filter(each -> each.name().equals(name(table)))
            .findFirst()
            .orElseThrow()
            .oid();
    List<Long> functions = List.of(add(name, "", "trigger", body));
    hooks.add(
        new Hook(
            relation,
            Hook.Kind.TRIGGER,
            name,
            Set.of(Operation.INSERT),
            List.of(),
            functions,
            List.of()));
    return this;
  }

  public AgentView view() {
    List<DataType> types =
        Stream.of("text", "int4", "varchar")
            .map(
                name ->
                    new DataType(
                        builtInName(name),
                        Origin.BUILT_IN,
                        false,
                        false,
                        0,
                        List.of(),
                        false,
                        List.of()))
            .toList();
    Catalog catalog =
        new Catalog(
            new Catalog.Contents(
                "1",
                "shop",
                "public",
                List.copyOf(relations),
                Set.of(),
                List.copyOf(routines),
                types,
                List.of(),
                Set.of(),
                List.of(),
                List.copyOf(hooks),
                Map.of("public", Set.of(ROLE), "pg_catalog", Set.of(ROLE))),
            SessionDefaults.NONE,
            PARSER);
    AgentPolicy agent =
        Json.read(
            """
            {"name": "bot", "role": "bot", "profile": "admin", "allow_ddl": true,
             "allowed_schemas": ["public"], "denied_relations": [], "allowed_functions": []}""",
            AgentPolicy.class);
    Policy policy = new Policy(Map.of("bot", agent), Tenancy.NONE, null, Set.of(), List.of());
    return new AgentView(catalog, agent, policy, MaskedColumns.of(annotations, catalog));
  }

  private void table(String name, boolean visible, String... columns) {
    List<Relation.Attribute> attributes = new ArrayList<>();
    List<TableShape.Column> shape = new ArrayList<>();
    for (String column : columns) {
      attributes.add(
          new Relation.Attribute(
              attributes.size() + 1, column, "text", true, null, false, null, null));
      shape.add(
          new TableShape.Column(column, "text", TableShape.Kind.TEXT, TableShape.Filling.STEADY));
    }
    Relation.Grant all =
        new Relation.Grant(List.of("select", "insert", "update", "delete"), Map.of());
    relations.add(
        new Relation(
            ++lastOid,
            name(name),
            'r',
            name(name),
            new TableShape(name(name), shape, List.of("id")),
            attributes,
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            false,
            null,
            visible ? Map.of(ROLE, all) : Map.of()));
  }

  private void builtIn(String name, boolean returnsSet) {
    routines.add(
        new Routine(
            ++lastOid,
            builtInName(name),
            'i',
            Origin.BUILT_IN,
            true,
            false,
            List.of(),
            false,
            returnsSet,
            TableShape.Kind.TEXT,
            Set.of(),
            null));
  }

  private long add(String name, String arguments, String result, String source) {
    Routine.Body body =
        new Routine.Body(
            Routine.Language.PLPGSQL,
            arguments,
            result,
            source,
            List.of(),
            List.of(),
            false,
            false,
            false,
            true,
            false);
    routines.add(
        new Routine(
            ++lastOid,
            name(name),
            'i',
            Origin.USER,
            true,
            false,
            List.of(),
            false,
            false,
            TableShape.Kind.TEXT,
            Set.of(ROLE),
            body));
    return lastOid;
  }

  private static QualifiedName name(String name) {
    return new QualifiedName("public", name);
  }

  private static QualifiedName builtInName(String name) {
    return new QualifiedName(AgentView.SYSTEM_SCHEMA, name);
  }
}
