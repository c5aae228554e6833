package dev.countersign.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.api.ProposalView.DecisionView;
import dev.countersign.api.ProposalView.EffectView;
import dev.countersign.api.ProposalView.StatementView;
import dev.countersign.api.ProposalView.TableView;
import dev.countersign.model.Annotation;
import dev.countersign.model.Json;
import dev.countersign.model.Row;
import dev.countersign.model.effect.EffectSummary;
import dev.countersign.model.effect.SchemaChange;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Caller;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.job.JobRole;
import dev.countersign.model.proposal.Headline;
import dev.countersign.model.proposal.Masking;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.State;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.StatementResult;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.Verification;
import dev.countersign.store.Database;
import dev.countersign.store.review.Annotations;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Decides what of a proposal each caller sees. Every route and tool shows proposals through it. */
public final class ProposalViews {
  /** Takes out of a proposal the personal data that a reviewer may not see. */
  @FunctionalInterface
  public interface Masker {
    Proposal mask(Reviewer reviewer, Proposal proposal) throws SQLException;
  }

  private final ReturnedRows returnedRows;
  private final String linkBase;
  private volatile Masker masker;

  /** Only the reviewer's login reads rows, so a proposer on its own withholds every value. */
  ProposalViews(Database database, ReturnedRows returnedRows, String linkBase) {
    this.returnedRows = returnedRows;
    this.linkBase = linkBase;
    masker =
        (reviewer, proposal) ->
            reviewer.seePii()
                    || database.call(Annotations::load).stream()
                        .noneMatch(Annotation::marksPersonalData)
                ? proposal
                : Masking.everything(proposal);
  }

  /** The reviewer service gives one that traces which values are personal. */
  public void maskWith(Masker tracing) {
    masker = tracing;
  }

  public Proposal mask(Proposal proposal, Caller caller) throws SQLException {
    return caller instanceof Reviewer reviewer ? masker.mask(reviewer, proposal) : proposal;
  }

  public ProposalView of(Proposal unmasked, Caller caller) throws SQLException {
    Proposal proposal = mask(unmasked, caller);
    Submission submission = proposal.submission();
    Agent agent = submission.agent();
    boolean forReviewer = caller instanceof Reviewer;
    Optional<Verification> verification = proposal.verification();
    return new ProposalView(
        proposal.id(),
        proposal.state(),
        proposal.waitingFor(),
        proposal.revision(),
        Headline.of(unmasked, !forReviewer),
        linkBase + "/proposals/" + proposal.id(),
        agent.name(),
        agent.tenant(),
        agent.workspace(),
        agent.onBehalfOf(),
        submission.intent(),
        submission.idempotencyKey(),
        submission.at(),
        statements(proposal, caller),
        proposal.effect().map(effect -> effect(effect, forReviewer)).orElse(null),
        leftOut(proposal),
        verification.map(Verification::cause).orElse(proposal.cause()),
        verification
            .filter(any -> forReviewer)
            .map(Verification::review)
            .map(terms -> terms.withReversible(null))
            .orElse(null),
        proposal.reversible().filter(any -> forReviewer).orElse(null),
        proposal.decisions().stream()
            .map(
                each ->
                    new DecisionView(
                        each.by(),
                        each.decision(),
                        each.revision(),
                        each.at(),
                        each.comment(),
                        each.binding()))
            .toList(),
        verification.map(Verification::expiresAt).orElse(null),
        Optional.ofNullable(proposal.problem())
            .map(problem -> forReviewer ? problem : problem.withConflicts(null))
            .orElse(null),
        submission.isUndo() ? submission.undoes().get(0) : null,
        submission.undoes(),
        submission.job() instanceof JobRole.Batch batch
            ? batch.job()
            : submission.isJob() ? proposal.id() : null);
  }

  /** As of the latest preview, so that the count stays while a revision is being verified. */
  private static int leftOut(Proposal proposal) {
    return proposal.verifications().stream()
        .map(Verification::effect)
        .filter(Objects::nonNull)
        .reduce((earlier, later) -> later)
        .map(EffectSummary::leftOut)
        .orElse(0);
  }

  private List<StatementView> statements(Proposal proposal, Caller caller) throws SQLException {
    List<StatementResult> results = proposal.results();
    List<StatementView> views = new ArrayList<>();
    for (Statement statement : proposal.submission().statements()) {
      StatementResult result = views.size() < results.size() ? results.get(views.size()) : null;
      List<Row> rows = result == null ? null : result.returning();
      if (rows != null && caller instanceof Agent agent) {
        rows = returnedRows.shownTo(agent, statement, rows);
      }
      List<JsonNode> returning =
          rows == null ? null : rows.stream().<JsonNode>map(Json.MAPPER::valueToTree).toList();
      views.add(
          new StatementView(
              statement.sql(),
              statement.name(),
              statement.params(),
              statement.secretParams(),
              statement.expectRows(),
              result == null ? null : result.rowCount(),
              returning,
              proposal.state() != State.COMMITTED));
    }
    return views;
  }

  private static EffectView effect(EffectSummary effect, boolean seesAll) {
    List<TableView> tables = new ArrayList<>();
    int hidden = 0;
    for (EffectSummary.Count count : effect.tables()) {
      if (seesAll || count.visible()) {
        tables.add(
            new TableView(count.table(), count.operation(), count.rows(), count.sideEffect()));
      } else {
        hidden += count.rows();
      }
    }
    if (hidden > 0) {
      tables.add(new TableView(null, null, hidden, true));
    }
    SchemaChange change = effect.schemaChange();
    return new EffectView(
        effect.digest(),
        effect.rows(),
        tables,
        change == null ? null : schemaChange(change, seesAll));
  }

  private static ProposalView.SchemaChangeView schemaChange(SchemaChange change, boolean seesAll) {
    return new ProposalView.SchemaChangeView(
        change.table(),
        change.differences().stream()
            .map(
                each ->
                    seesAll
                        ? each
                        : new SchemaChange.Difference(each.kind(), each.name(), null, each.after()))
            .toList());
  }
}
