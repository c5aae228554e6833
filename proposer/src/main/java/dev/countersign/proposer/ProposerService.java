package dev.countersign.proposer;

import dev.countersign.runtime.Service;
import dev.countersign.runtime.ServiceContext;
import io.dropwizard.core.setup.Environment;

/** The agent's door. Its login can record a proposal, but never a decision or a write. */
public final class ProposerService implements Service {
  private final ServiceContext context;
  private final Desk desk;

  public ProposerService(ServiceContext context) {
    this.context = context;
    this.desk = new Desk(context);
  }

  @Override
  public void routes(Environment environment) {
    environment.jersey().register(new ProposalResource(context.door(), desk));
  }

  @Override
  public void start() {
    desk.start();
  }

  @Override
  public void close() {
    desk.close();
  }
}
