package dev.countersign.reviewer;

import dev.countersign.reviewer.decision.DecisionResource;
import dev.countersign.reviewer.decision.Decisions;
import dev.countersign.runtime.Service;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.http.Undos;
import io.dropwizard.core.setup.Environment;
import java.time.Clock;

/** The person's door: decisions, the review page, expiry and webhooks. */
public final class ReviewerService implements Service {
  private final ServiceContext context;
  private final Janitor janitor;

  public ReviewerService(ServiceContext context) {
    this.context = context;
    this.janitor = new Janitor(context.database(), context.bus());
    context.door();
  }

  @Override
  public void routes(Environment environment) {
    Decisions decisions = new Decisions(context.database(), context.bus(), Clock.systemUTC());
    environment.jersey().register(new DecisionResource(context, decisions));
    context.door().recordPeoplesUndosWith(new Undos(context));
    environment.jersey().register(new ChangesResource(context));
  }

  @Override
  public void start() {
    janitor.start();
  }

  @Override
  public void close() {
    janitor.close();
  }
}
