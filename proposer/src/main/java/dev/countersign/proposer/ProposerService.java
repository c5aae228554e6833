package dev.countersign.proposer;

import dev.countersign.guard.Guard;
import dev.countersign.proposer.catalog.CatalogPages;
import dev.countersign.proposer.catalog.CatalogResource;
import dev.countersign.proposer.mcp.McpResource;
import dev.countersign.proposer.mcp.Tools;
import dev.countersign.proposer.statement.StatementResource;
import dev.countersign.proposer.statement.Statements;
import dev.countersign.runtime.Service;
import dev.countersign.runtime.ServiceContext;
import io.dropwizard.core.setup.Environment;

/** The agent's door. Its login can record a proposal, but never a decision or a write. */
public final class ProposerService implements Service {
  private final ServiceContext context;
  private final Desk desk;
  private final Statements statements;

  public ProposerService(ServiceContext context) {
    this.context = context;
    this.desk = new Desk(context);
    this.statements = new Statements(context);
  }

  @Override
  public void routes(Environment environment) {
    environment.jersey().register(new ProposalResource(context.door(), desk));
    CatalogPages catalog = new CatalogPages(context);
    environment.jersey().register(new CatalogResource(catalog));
    environment.jersey().register(new StatementResource(statements));
    environment
        .jersey()
        .register(new McpResource(context, new Tools(context.door(), catalog, statements, desk)));
  }

  @Override
  public void start() {
    desk.start();
    statements.start();
    Guard.shared().warmUp();
  }

  @Override
  public void close() {
    statements.close();
    desk.close();
  }
}
