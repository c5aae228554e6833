package dev.countersign.admin.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.countersign.guard.catalog.AnnotatedColumns;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Rules;
import dev.countersign.model.policy.Ruling;
import dev.countersign.model.proposal.Decision;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.suggest.RuleDrafter;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Changes;
import dev.countersign.store.records.Proposals;
import dev.countersign.store.records.UndoLineage;
import dev.countersign.store.review.Annotations;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;

/** Reads what people approved and declined, and has rules drafted from it. It changes nothing. */
public final class PolicySuggestions {
  /** A larger change is worth a person's look however often it is made. */
  private static final int MOST_ROWS = 100;

  /** The newest approvals of each agent that are read. */
  private static final int MOST_EXAMPLES = 2000;

  private static final String DECIDED =
      """
      SELECT p.id FROM countersign.proposal p
      WHERE p.agent = ? AND p.job IS NULL AND p.id IN (
        SELECT proposal_id FROM countersign.decision WHERE by NOT LIKE 'rule:%' UNION
        SELECT original::uuid FROM countersign.proposal u, json_array_elements_text(u.undoes) original
        WHERE json_array_length(u.undoes) > 0)
      ORDER BY p.record_id DESC
      """;

  /**
   * A rule for one agent.
   *
   * @param rule as it is written in countersign.yaml
   * @param reviewsSaved how many people's approvals it would have made
   * @param unbounded the changed columns on which it puts no bound
   */
  public record Suggestion(String agent, JsonNode rule, int reviewsSaved, List<String> unbounded) {}

  /** {@code withheld} says of each draft that is not suggested why. */
  public record Report(List<Suggestion> items, List<String> withheld) {}

  private final Connection connection;
  private final Catalog catalog;
  private final AnnotatedColumns annotated;

  public PolicySuggestions(Connection connection, Catalog catalog) throws SQLException {
    this.connection = connection;
    this.catalog = catalog;
    this.annotated = new AnnotatedColumns(Annotations.load(connection), catalog);
  }

  /** The rules that save most come first. */
  public Report since(Instant since, Policy policy) throws SQLException {
    Report report = new Report(new ArrayList<>(), new ArrayList<>());
    for (AgentPolicy agent : new TreeMap<>(policy.agents()).values()) {
      suggest(agent, since, report);
    }
    report.items().sort(Comparator.comparingInt(Suggestion::reviewsSaved).reversed());
    return report;
  }

  /** A commit that was undone counts as declined. A refusal counts however old it is. */
  private void suggest(AgentPolicy agent, Instant since, Report report) throws SQLException {
    List<UUID> ids =
        Jdbc.query(connection, DECIDED, row -> row.getObject(1, UUID.class), agent.name());
    Set<UUID> undone = UndoLineage.undoneBy(connection, ids).keySet();
    List<RuleDrafter.Example> approved = new ArrayList<>();
    List<Effect> declined = new ArrayList<>();
    Map<UUID, EffectSummary> declinedWithoutRows = new LinkedHashMap<>();
    for (UUID id : ids) {
      Proposal proposal = Proposals.find(connection, id).orElse(null);
      if (proposal == null || !isRoutine(proposal)) {
        continue;
      }
      EffectSummary counts = proposal.effect().orElseThrow();
      Instant at = proposal.submission().at();
      boolean refused = proposal.state() == State.DECLINED || undone.contains(id);
      boolean habit =
          proposal.state() == State.COMMITTED
              && proposal.decisions().stream()
                  .allMatch(each -> each.decision() == Decision.Choice.APPROVE)
              && !at.isBefore(since)
              && approved.size() < MOST_EXAMPLES;
      if (!refused && !habit) {
        continue;
      }
      Effect effect =
          RecordedEffects.of(
              catalog,
              Changes.page(connection, proposal, 0, MOST_ROWS).stream()
                  .filter(each -> !each.isErased())
                  .toList());
      if (effect.rows() < counts.rows()) {
        if (refused && !at.isBefore(since)) {
          declinedWithoutRows.put(id, counts);
        }
      } else if (refused) {
        declined.add(effect);
      } else if (Rules.decide(agent, effect, catalog::lineOf) instanceof Ruling.Review review
          && review.terms().rule() == null) {
        approved.add(new RuleDrafter.Example(at, effect));
      }
    }
    Set<String> names = agent.rules().stream().map(Rule::name).collect(Collectors.toSet());
    for (RuleDrafter.Draft draft :
        new RuleDrafter(catalog::columnRoles, this::isPersonal, declined).draft(approved, names)) {
      declinedWithoutRows.entrySet().stream()
          .filter(each -> couldCover(draft.rule().when(), each.getValue()))
          .findFirst()
          .ifPresentOrElse(
              each ->
                  report
                      .withheld()
                      .add(
                          "%s of %s might have approved %s, which was declined and whose rows are no longer kept."
                              .formatted(draft.rule().name(), agent.name(), each.getKey())),
              () ->
                  report
                      .items()
                      .add(
                          new Suggestion(
                              agent.name(),
                              written(draft.rule()),
                              draft.reviewsSaved(),
                              draft.unbounded())));
    }
  }

  /** Whether it is of a kind and size for which a rule may be drafted. */
  private static boolean isRoutine(Proposal proposal) {
    int rows = proposal.effect().map(EffectSummary::rows).orElse(0);
    return rows > 0 && rows <= MOST_ROWS && !proposal.submission().isUndo();
  }

  private static boolean couldCover(Rule.When when, EffectSummary counts) {
    return counts.rows() <= Objects.requireNonNull(when.maxRows())
        && counts.tables().stream()
            .allMatch(
                count ->
                    Objects.requireNonNull(when.tables()).contains(count.table())
                        && Objects.requireNonNull(when.operations()).contains(count.operation()));
  }

  private boolean isPersonal(QualifiedName table, String column) {
    return catalog.relation(table).stream()
        .anyMatch(each -> annotated.columns(each).contains(column));
  }

  /** Without the keys that have their defaults, since a settings file allows no empty key. */
  private static JsonNode written(Rule rule) {
    Rule.Budget budget = Objects.requireNonNull(rule.budget());
    ObjectNode written = Json.MAPPER.createObjectNode().put("name", rule.name());
    written.set("when", Json.MAPPER.<ObjectNode>valueToTree(rule.when()).removeNulls());
    written.put("then", rule.then().code());
    written.set(
        "budget",
        Json.MAPPER
            .<ObjectNode>valueToTree(budget)
            .removeNulls()
            .put("per", budget.per().toHours() + "h"));
    return written;
  }
}
