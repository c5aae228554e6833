package dev.countersign.runtime.http;

import dev.countersign.database.records.ProposalSearch;
import dev.countersign.rules.Reason;
import dev.countersign.rules.Refusal;
import dev.countersign.rules.identity.Caller;
import dev.countersign.rules.identity.Reviewer;
import dev.countersign.rules.proposal.Proposal;
import dev.countersign.runtime.Health;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.identity.Authenticator;
import dev.countersign.runtime.work.Waiters;
import io.dropwizard.core.setup.Environment;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the agents' routes and the people's have in common. */
public final class Door implements AutoCloseable {
  private final ServiceContext context;
  private final Authenticator authenticator;
  private final Waiters waiters;
  private volatile @Nullable Undos peoplesUndos;
  private final ProposalViews views;
  private final Answerers answering = new Answerers();

  public Door(ServiceContext context) {
    this.context = context;
    this.authenticator = new Authenticator(context.database(), context.settings().auth());
    this.waiters = new Waiters(context.database(), context.settings().kafka());
    this.views = new ProposalViews(context.database());
  }

  public void routes(Environment environment) {
    environment.jersey().register(new AuthParameters(this));
    environment.jersey().register(new ProposalReadResource(context));
    environment.jersey().register(new UndoResource(this));
  }

  public void start() {
    answering.start();
    waiters.start();
  }

  /** Throws {@code unavailable} at once while there is no database to ask. */
  public Caller authenticate(Function<String, @Nullable String> headers) throws SQLException {
    context.health().require(Health.POSTGRES);
    context.health().require(Health.SERVICES);
    return authenticator.authenticate(headers);
  }

  public Waiters waiters() {
    return waiters;
  }

  public ProposalViews views() {
    return views;
  }

  /** The caller's proposal with this id or unique prefix; otherwise {@code not_found}. */
  public Proposal find(Caller caller, String id) throws SQLException {
    return context.database().call(connection -> ProposalSearch.resolve(connection, caller, id));
  }

  /** Called by the reviewer service, whose login alone may record what a person asks for. */
  public void recordPeoplesUndosWith(Undos undos) {
    peoplesUndos = undos;
  }

  /** See {@link Undos#undo}. */
  public Undos.Receipt undo(Caller caller, String id, Undos.Body body) throws SQLException {
    Undos undos = caller instanceof Reviewer ? peoplesUndos : new Undos(context);
    if (undos == null) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "This address serves agents, and cannot record what a person asks for.",
          "Send the request to the reviewer service's address.");
    }
    return undos.undo(caller, id, body);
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
