package dev.countersign.api;

import dev.countersign.model.identity.Caller;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.Health;
import dev.countersign.platform.http.Page;
import dev.countersign.platform.identity.Permissions;
import dev.countersign.platform.settings.Settings;
import dev.countersign.store.Database;
import dev.countersign.store.records.ProposalSearch;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Finds a caller's proposal, waits for it to move, and answers with what that caller may see. */
public final class ProposalAnswers implements AutoCloseable {
  private final Database database;
  private final Waiters waiters;
  private final ProposalViews views;
  private final AnswerThreads answering;

  public ProposalAnswers(
      Database database, ReturnedRows returnedRows, Settings settings, Health health) {
    this.database = database;
    this.waiters = new Waiters(database, settings.kafka(), health);
    this.answering = new AnswerThreads(health);
    this.views = new ProposalViews(database, returnedRows, settings.http().linkBase());
  }

  public void start() {
    answering.start();
    waiters.start();
  }

  public Waiters waiters() {
    return waiters;
  }

  /** The threads on which to go on once a wait is over. */
  public Executor answering() {
    return answering;
  }

  public ProposalViews views() {
    return views;
  }

  /** The caller's proposal with this id or unique prefix; otherwise {@code not_found}. */
  public Proposal find(Caller caller, String id) throws SQLException {
    return database.call(connection -> ProposalSearch.resolve(connection, caller, id));
  }

  /** A page of the proposals that the caller may see, newest first. */
  public Page<ProposalView> list(Caller caller, ProposalSearch.Filter filter) throws SQLException {
    Permissions.requireAnyScope(caller);
    ProposalSearch.Page page =
        database.call(connection -> ProposalSearch.list(connection, caller, filter));
    List<ProposalView> items = new ArrayList<>();
    for (Proposal proposal : page.items()) {
      items.add(views.of(proposal, caller));
    }
    return new Page<>(items, page.nextCursor() == null ? null : page.nextCursor().toString());
  }

  /** Answers 200 with the proposal, after the wait that the caller asked for. */
  public void answer(AsyncResponse response, Caller caller, Proposal proposal, Wait wait) {
    answer(
        response, caller, waiters.await(proposal, wait::isOver, wait.time()), Response.Status.OK);
  }

  public void answer(
      AsyncResponse response,
      Caller caller,
      CompletableFuture<Proposal> proposal,
      Response.Status status) {
    proposal.whenCompleteAsync(
        (found, failure) -> {
          try {
            if (failure != null) {
              response.resume(failure);
            } else {
              response.resume(
                  Response.status(status)
                      .type(MediaType.APPLICATION_JSON_TYPE)
                      .entity(views.of(found, caller))
                      .build());
            }
          } catch (SQLException | RuntimeException e) {
            response.resume(e);
          }
        },
        proposal.isDone() ? Runnable::run : answering);
  }

  @Override
  public void close() {
    waiters.close();
    answering.close();
  }
}
