package dev.countersign.api.wiring;

import dev.countersign.api.ByCaller;
import dev.countersign.api.ProposalAnswers;
import dev.countersign.api.ProposalReadResource;
import dev.countersign.api.ReturnedRows;
import dev.countersign.api.UndoRequests;
import dev.countersign.api.UndoResource;
import dev.countersign.api.job.JobAnswers;
import dev.countersign.api.job.JobControls;
import dev.countersign.api.job.JobResource;
import dev.countersign.model.proposal.Submission;
import dev.countersign.platform.host.DatabaseScope;
import dev.countersign.platform.host.ProcessScope;
import dev.countersign.platform.host.Service;
import dev.countersign.platform.http.AuthParameters;
import dev.countersign.platform.identity.Authenticator;
import io.dropwizard.core.setup.Environment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Authentication, and the routes that the proposer and the reviewer both serve. A process has one,
 * whether it runs either of those services or both.
 */
public final class SharedApiService implements Service {
  private final ProcessScope process;
  private final DatabaseScope scope;
  private final @Nullable DatabaseScope reviewer;
  private final ProposalAnswers answers;

  /** {@code scope} is the proposer's if it runs here, and otherwise the reviewer's. */
  public SharedApiService(
      ProcessScope process, DatabaseScope scope, @Nullable DatabaseScope reviewer) {
    this.process = process;
    this.scope = scope;
    this.reviewer = reviewer;
    this.answers =
        new ProposalAnswers(
            scope.records(),
            new ReturnedRows(scope.policy(), scope.catalogs()),
            scope.settings(),
            process.health());
  }

  public ProposalAnswers answers() {
    return answers;
  }

  /** Records undos with the login of {@code as}. */
  public UndoRequests undos(DatabaseScope as) {
    return new UndoRequests(
        as.records(), as.policy(), as.bus(), as.settings().admission(), process.clock());
  }

  public JobAnswers jobs() {
    return new JobAnswers(scope.records(), answers);
  }

  public JobControls jobControls(DatabaseScope as) {
    return new JobControls(as.records(), as.policy(), as.bus());
  }

  private <T> ByCaller<T> byCaller(Function<DatabaseScope, T> make) {
    return new ByCaller<>(make.apply(scope), reviewer == null ? null : make.apply(reviewer));
  }

  @Override
  public void routes(Environment environment) {
    Authenticator authenticator =
        new Authenticator(scope.records(), scope.settings().auth(), process.clock());
    environment.jersey().register(new AuthParameters(authenticator, process.health()));
    environment.jersey().register(new ProposalReadResource(answers));
    environment.jersey().register(new UndoResource(answers, byCaller(this::undos)));
    environment
        .jersey()
        .register(
            new JobResource(
                jobs(), byCaller(as -> new JobResource.Actions(jobControls(as), undos(as)))));
  }

  @Override
  public void start() {
    scope
        .bus()
        .listen(
            (state, moved) ->
                answers.waiters().moved(state, moved.stream().map(Submission::id).toList()));
    answers.start();
  }

  @Override
  public void close() {
    answers.close();
  }
}
