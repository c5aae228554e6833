package dev.countersign.proposer.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.countersign.guard.analysis.Suggestions;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.Relation;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Scope;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Profile;
import dev.countersign.platform.LivePolicy;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.sandbox.catalog.Catalogs;
import dev.countersign.sandbox.catalog.StalePolicies;
import dev.countersign.store.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers catalog requests, and keeps each answer until anything that it was made from changes. */
public final class CatalogPages {
  private static final long FACTS_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long CACHED_CHARACTERS = 32L << 20;

  /** The view stands for the database, role, search path, policy version and catalog version. */
  private record Key(
      AgentView view, CatalogRequest.Parts parts, List<String> schemas, long factsVersion) {}

  private record Page(CatalogAnswer answer, String json) {}

  private record Reading(UnversionedFacts facts, long version, long at) {}

  private final Database database;
  private final LivePolicy livePolicy;
  private final Catalogs catalogs;
  private final Cache<Key, Page> pages =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterAccess(Duration.ofMinutes(5))
          .maximumWeight(CACHED_CHARACTERS)
          // Each entry also keeps its snapshot alive, so only a few may be stale.
          .<Key, Page>weigher((key, page) -> Math.max(2 * page.json().length(), 1 << 20))
          .build();
  private @Nullable Reading lastReading;

  public CatalogPages(Database database, LivePolicy livePolicy, Catalogs catalogs) {
    this.database = database;
    this.livePolicy = livePolicy;
    this.catalogs = catalogs;
  }

  /** A schema that is hidden is left out, as a missing one is. */
  public CatalogAnswer catalog(Agent agent, CatalogRequest request) throws SQLException {
    return page(agent, request).answer();
  }

  /** {@link #catalog} as JSON, which is not written again for each request. */
  String json(Agent agent, CatalogRequest request) throws SQLException {
    return page(agent, request).json();
  }

  private Page page(Agent agent, CatalogRequest request) throws SQLException {
    AgentView view = view(agent);
    Reading reading = reading();
    List<String> schemas =
        view.agent().allowedSchemas().stream()
            .distinct()
            .filter(
                schema ->
                    view.canSeeSchema(schema)
                        && (request.schemas() == null || request.schemas().contains(schema)))
            .toList();
    return pages.get(
        new Key(view, request.parts(view.agent()), schemas, reading.version()),
        key -> {
          Describer describer = new Describer(view, key.parts(), reading.facts());
          CatalogAnswer answer =
              new CatalogAnswer(
                  schemas.stream()
                      .map(
                          schema ->
                              new CatalogAnswer.SchemaEntry(
                                  schema, usable(view, schema).map(describer::describe).toList()))
                      .toList(),
                  describer.functions(schemas),
                  new TreeMap<>(view.agent().namedStatements()));
          return new Page(answer, Json.write(answer));
        });
  }

  /**
   * One relation; without a schema, the first of that name on the search path. The name is tried as
   * the catalog spells it, and then as SQL, which is how hints and references give it.
   */
  public CatalogAnswer relation(
      Agent agent, @Nullable String schema, String name, CatalogRequest request)
      throws SQLException {
    AgentView view = view(agent);
    List<String> schemas = schema == null ? view.path() : List.of(schema);
    List<String> parts = sqlParts(name);
    List<QualifiedName> readings = new ArrayList<>();
    schemas.forEach(each -> readings.add(new QualifiedName(each, name)));
    if (parts.size() == 1) {
      schemas.forEach(each -> readings.add(new QualifiedName(each, parts.get(0))));
    } else if (parts.size() == 2) {
      readings.add(new QualifiedName(parts.get(0), parts.get(1)));
    }
    Relation relation =
        readings.stream()
            .flatMap(each -> view.relation(each).stream())
            .filter(each -> view.obstacle(each).isEmpty())
            .findFirst()
            .orElseThrow(() -> notFound(parts.get(parts.size() - 1), view));
    Describer describer = new Describer(view, request.parts(view.agent()), reading().facts());
    return new CatalogAnswer(
        List.of(
            new CatalogAnswer.SchemaEntry(
                relation.name().schema(), List.of(describer.describe(relation)))),
        List.of(),
        Map.of());
  }

  private static List<String> sqlParts(String name) {
    try {
      return QualifiedName.split(name);
    } catch (IllegalArgumentException notSql) {
      return List.of(name);
    }
  }

  private static Refusal notFound(String name, AgentView view) {
    List<Problem.Candidate> near = Suggestions.relationsNear(name, view);
    return new Refusal(
        Problem.of(
                Reason.NOT_FOUND,
                "There is no such table or view.",
                near.isEmpty()
                    ? "The whole catalog lists those that there are."
                    : "Did you mean " + near.get(0).relation() + "?")
            .missing(null, near));
  }

  private static Stream<Relation> usable(AgentView view, String schema) {
    return view.relations().stream()
        .filter(
            relation ->
                relation.name().schema().equals(schema) && view.obstacle(relation).isEmpty());
  }

  private AgentView view(Agent agent) throws SQLException {
    Policy policy = livePolicy.current().policy();
    AgentPolicy own = Permissions.require(agent, Scope.READ, policy);
    if (!own.profile().includes(Profile.CATALOG_VISIBLE)) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This agent's profile does not include the catalog.",
          "Use its named statements, or ask the operator for the profile catalog_visible.");
    }
    AgentView view = catalogs.view(own, policy);
    StalePolicies.refuse(view, policy);
    return view;
  }

  private synchronized Reading reading() throws SQLException {
    long now = System.nanoTime();
    Reading last = lastReading;
    if (last == null || now - last.at() > FACTS_NANOS) {
      UnversionedFacts fresh = database.call(UnversionedFacts::load);
      last =
          new Reading(
              fresh, last == null ? 0 : last.version() + (fresh.equals(last.facts()) ? 0 : 1), now);
      lastReading = last;
    }
    return last;
  }
}
