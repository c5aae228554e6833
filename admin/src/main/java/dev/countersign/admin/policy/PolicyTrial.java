package dev.countersign.admin.policy;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.countersign.guard.catalog.Catalog;
import dev.countersign.model.Reason;
import dev.countersign.model.Reversibility;
import dev.countersign.model.approval.Approval;
import dev.countersign.model.approval.Authority;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Effect;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Profile;
import dev.countersign.model.policy.ReviewTerms;
import dev.countersign.model.policy.Rule;
import dev.countersign.model.policy.Rules;
import dev.countersign.model.policy.Ruling;
import dev.countersign.model.proposal.Headline;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Verification;
import dev.countersign.store.Jdbc;
import dev.countersign.store.records.Changes;
import dev.countersign.store.records.Proposals;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Decides past proposals again under a draft, oldest first, so that budgets fill as they would
 * have.
 */
public final class PolicyTrial {
  private static final int PAGE = 200;

  /** {@code by} is a rule's name, or the reason of a refusal that no rule made. */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public record Verdict(
      Rule.Action verdict,
      @Nullable String by,
      int approvals,
      Set<String> fromGroups,
      Set<String> oneFromEach) {
    static Verdict of(Rule.Action verdict, @Nullable String by) {
      return new Verdict(verdict, by, 0, Set.of(), Set.of());
    }

    static Verdict of(ReviewTerms terms) {
      return new Verdict(
          Rule.Action.REVIEW,
          terms.rule(),
          terms.approvals(),
          new TreeSet<>(terms.fromGroups()),
          new TreeSet<>(terms.oneFromEach()));
    }

    /** Another rule with the same result is no change. */
    boolean differsFrom(Verdict other) {
      return verdict != other.verdict
          || approvals != other.approvals
          || !fromGroups.equals(other.fromGroups)
          || !oneFromEach.equals(other.oneFromEach);
    }

    @Override
    public String toString() {
      return verdict.code()
          + (approvals > 1 ? " by " + approvals : "")
          + (fromGroups.isEmpty() ? "" : " from " + String.join(",", fromGroups))
          + (oneFromEach.isEmpty() ? "" : " one from each of " + String.join(",", oneFromEach))
          + (by == null ? "" : " (" + by + ")");
    }
  }

  public record Difference(UUID id, String agent, String headline, Verdict was, Verdict wouldBe) {}

  public record Report(int tested, int untested, List<Difference> changed) {}

  private record Place(long recordId, UUID id) {}

  private record Spent(Instant at, Ruling.Spend spend) {}

  /** One budget's spending within its period. */
  private static final class Window {
    private final Deque<Spent> spent = new ArrayDeque<>();
    private long rows;
    private BigDecimal amount = BigDecimal.ZERO;

    boolean take(Instant at, Ruling.Spend spend) {
      while (!spent.isEmpty() && !spent.getFirst().at().isAfter(at.minus(spend.budget().per()))) {
        Ruling.Spend old = spent.removeFirst().spend();
        rows -= old.rows();
        amount = amount.subtract(old.amount());
      }
      boolean fits = spend.fits(rows, amount);
      if (fits) {
        spent.addLast(new Spent(at, spend));
        rows += spend.rows();
        amount = amount.add(spend.amount());
      }
      return fits;
    }
  }

  private final Connection connection;
  private final Policy draft;
  private final Catalog catalog;
  private final Map<List<@Nullable String>, Window> budgets = new HashMap<>();
  private final List<Difference> changed = new ArrayList<>();
  private int tested;
  private int untested;

  public PolicyTrial(Connection connection, Policy draft, Catalog catalog) {
    this.connection = connection;
    this.draft = draft;
    this.catalog = catalog;
  }

  public Report run(Instant since) throws SQLException {
    for (List<Place> page = after(0, since);
        !page.isEmpty();
        page = after(page.get(page.size() - 1).recordId(), since)) {
      for (Place place : page) {
        retry(Proposals.find(connection, place.id()).orElseThrow());
      }
    }
    return new Report(tested, untested, changed);
  }

  private List<Place> after(long recordId, Instant since) throws SQLException {
    return Jdbc.query(
        connection,
        "SELECT record_id, id FROM countersign.proposal WHERE record_id > ? AND at >= ? AND job IS NULL ORDER BY record_id LIMIT "
            + PAGE,
        row -> new Place(row.getLong(1), row.getObject(2, UUID.class)),
        recordId,
        since);
  }

  /** What was refused before its effect was measured never met the rules, and is passed over. */
  private void retry(Proposal proposal) throws SQLException {
    Verification past = proposal.verification().orElse(null);
    if (past == null || past.effect() == null) {
      return;
    }
    Optional<Verdict> now = decide(proposal, past, past.effect());
    if (now.isEmpty()) {
      untested++;
      return;
    }
    tested++;
    Verdict was = recorded(proposal, past);
    if (was.differsFrom(now.get())) {
      changed.add(
          new Difference(
              proposal.id(),
              proposal.agent().name(),
              Headline.of(proposal, false),
              was,
              now.get()));
    }
  }

  private static Verdict recorded(Proposal proposal, Verification past) {
    if (past.review() != null) {
      return Verdict.of(past.review());
    }
    if (past.verdict() == State.REJECTED) {
      return Verdict.of(Rule.Action.DENY, past.problem() == null ? null : past.problem().reason());
    }
    return Verdict.of(
        Rule.Action.APPROVE,
        Authority.of(proposal).orElse(null) instanceof Authority.ByRule rule ? rule.name() : null);
  }

  private Optional<Verdict> decide(Proposal proposal, Verification past, EffectSummary counts)
      throws SQLException {
    AgentPolicy agent = draft.agent(proposal.agent().name()).orElse(null);
    Reason refusal = agent == null ? Reason.FORBIDDEN : refusal(agent, proposal, counts);
    if (agent == null || refusal != null) {
      return Optional.of(Verdict.of(Rule.Action.DENY, refusal == null ? null : refusal.code()));
    }
    List<Change> rows = Changes.page(connection, proposal, 0, Integer.MAX_VALUE);
    return (rows.isEmpty() || rows.stream().anyMatch(Change::isErased)
            ? fromCounts(agent, counts)
            : Optional.of(RecordedEffects.of(catalog, rows)))
        .map(
            effect ->
                Approval.decide(
                    proposal,
                    agent,
                    effect,
                    counts.schemaChange() != null,
                    catalog::lineOf,
                    () -> proposal.reversible().map(Reversibility::verdict)))
        .map(ruling -> verdict(ruling, proposal, past));
  }

  private static @Nullable Reason refusal(
      AgentPolicy agent, Proposal proposal, EffectSummary counts) {
    boolean named =
        proposal.submission().statements().stream()
            .allMatch(
                each -> each.name() != null && agent.namedStatements().containsKey(each.name()));
    if (!named && !agent.profile().includes(Profile.CONTROLLED_DML)) {
      return Reason.DML_NOT_ALLOWED;
    }
    if (counts.rows() == 0 && !agent.allowDdl()) {
      return Reason.DDL_NOT_ALLOWED;
    }
    if (counts.tables().stream()
        .anyMatch(count -> agent.deniedRelations().contains(count.table()))) {
      return Reason.DENIED_RELATION;
    }
    return counts.rows() > agent.limits().maxRows() && !proposal.submission().isUndo()
        ? Reason.ROW_LIMIT_EXCEEDED
        : null;
  }

  private Verdict verdict(Ruling ruling, Proposal proposal, Verification past) {
    if (ruling instanceof Ruling.Deny deny) {
      return Verdict.of(Rule.Action.DENY, deny.rule().name());
    }
    if (ruling instanceof Ruling.Review review) {
      return Verdict.of(review.terms());
    }
    Ruling.Approve approve = (Ruling.Approve) ruling;
    String rule = approve.rule().name();
    Agent agent = proposal.agent();
    Ruling.Spend spend = approve.spend();
    boolean affordable =
        spend == null
            || budgets
                .computeIfAbsent(
                    Arrays.asList(agent.name(), rule, agent.tenant(), agent.workspace()),
                    scope -> new Window())
                .take(past.at(), spend);
    return affordable
        ? Verdict.of(Rule.Action.APPROVE, rule)
        : Verdict.of(ReviewTerms.onePerson("budget of " + rule, ""));
  }

  /** Without the rows, the counts still decide, unless a rule that reads rows could match. */
  private Optional<Effect> fromCounts(AgentPolicy agent, EffectSummary counts) {
    List<Change> blanks = new ArrayList<>();
    for (EffectSummary.Count count : counts.tables()) {
      Change blank =
          new Change(
              count.table(),
              count.operation(),
              null,
              null,
              null,
              List.of(),
              List.of(),
              count.sideEffect(),
              false,
              List.of());
      blanks.addAll(Collections.nCopies(count.rows(), blank));
    }
    Effect effect = RecordedEffects.of(catalog, blanks);
    for (Rule rule : agent.rules()) {
      if (Rules.readsRows(rule)
          && Rules.couldMatch(rule, effect, catalog::lineOf)
          && effect.rows() > 0) {
        return Optional.empty();
      }
      if (Rules.couldMatch(rule, effect, catalog::lineOf)) {
        break;
      }
    }
    return Optional.of(effect);
  }
}
