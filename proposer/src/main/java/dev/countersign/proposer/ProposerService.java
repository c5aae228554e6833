package dev.countersign.proposer;

import dev.countersign.api.ProposalOffers;
import dev.countersign.api.wiring.SharedApiService;
import dev.countersign.platform.Health;
import dev.countersign.platform.host.DatabaseScope;
import dev.countersign.platform.host.ProcessScope;
import dev.countersign.platform.host.Service;
import dev.countersign.platform.settings.AuthSettings;
import dev.countersign.platform.settings.Settings;
import dev.countersign.proposer.catalog.CatalogPages;
import dev.countersign.proposer.catalog.CatalogResource;
import dev.countersign.proposer.mcp.McpResource;
import dev.countersign.proposer.mcp.OAuthDiscovery;
import dev.countersign.proposer.mcp.ProposalTools;
import dev.countersign.proposer.mcp.Tools;
import dev.countersign.proposer.proposal.JobStartResource;
import dev.countersign.proposer.proposal.ProposalResource;
import dev.countersign.proposer.proposal.ProposalSubmitter;
import dev.countersign.proposer.statement.StatementResource;
import dev.countersign.proposer.statement.Statements;
import io.dropwizard.core.setup.Environment;

/**
 * Serves agents: proposals, the catalog, checks, reads and MCP. Its login can record a proposal,
 * but never a decision or a write.
 */
public final class ProposerService implements Service {

  private final Health health;
  private final DatabaseScope scope;
  private final SharedApiService api;
  private final ProposalSubmitter submitter;
  private final Statements statements;

  public ProposerService(ProcessScope process, DatabaseScope scope, SharedApiService api) {

    this.health = process.health();
    this.scope = scope;
    this.api = api;
    this.submitter =
        new ProposalSubmitter(
            scope.records(),
            scope.policy(),
            scope.bus(),
            api.answers(),
            scope.settings().admission(),
            process.metrics(),
            new ProposalOffers(process.clock(), scope.secretParameters(process)));
    this.statements =
        new Statements(
            scope.records(),
            scope.policy(),
            scope.catalogs(),
            scope.settings().admission(),
            process.metrics(),
            scope.openSandboxPool(process, "reads"));
  }

  @Override
  public void routes(Environment environment) {
    environment.jersey().register(new ProposalResource(api.answers(), submitter));
    environment.jersey().register(new JobStartResource(api.jobs(), submitter));
    CatalogPages catalog = new CatalogPages(scope.records(), scope.policy(), scope.catalogs());
    environment.jersey().register(new CatalogResource(catalog));
    environment.jersey().register(new StatementResource(statements));
    Settings settings = scope.settings();
    ProposalTools proposals =
        new ProposalTools(api.answers(), submitter, api.undos(scope), api.jobs());
    Tools tools = new Tools(scope.policy(), catalog, statements, proposals, settings.mcp(), health);
    environment.jersey().register(new McpResource(settings, tools));
    AuthSettings.Jwt jwt = settings.auth().jwt();
    if (jwt != null) {
      OAuthDiscovery discovery =
          new OAuthDiscovery(jwt, settings.mcp().base(settings.http()).orElse(null));
      environment.jersey().register(discovery);
      environment.jersey().register(discovery.challenge());
    }
  }

  @Override
  public void start() {
    submitter.start();
    statements.start();
  }

  @Override
  public void close() {
    statements.close();
    submitter.close();
  }
}
