package dev.countersign.reviewer;

import dev.countersign.api.ProposalOffers;
import dev.countersign.api.UndoRequests;
import dev.countersign.api.wiring.SharedApiService;
import dev.countersign.platform.host.DatabaseScope;
import dev.countersign.platform.host.ProcessScope;
import dev.countersign.platform.host.Service;
import dev.countersign.platform.kafka.Inbox;
import dev.countersign.reviewer.decision.BulkDecisionResource;
import dev.countersign.reviewer.decision.BulkDecisions;
import dev.countersign.reviewer.decision.DecisionResource;
import dev.countersign.reviewer.decision.Decisions;
import dev.countersign.reviewer.decision.LeaveOuts;
import dev.countersign.reviewer.diff.Diffs;
import dev.countersign.reviewer.fix.FixPage;
import dev.countersign.reviewer.fix.FixResource;
import dev.countersign.reviewer.fix.Fixes;
import dev.countersign.reviewer.incident.AgentPages;
import dev.countersign.reviewer.incident.FreezeResource;
import dev.countersign.reviewer.incident.FreezeSwitch;
import dev.countersign.reviewer.job.JobDecisionResource;
import dev.countersign.reviewer.job.JobPage;
import dev.countersign.reviewer.masking.MaskedEffects;
import dev.countersign.reviewer.page.AssetResource;
import dev.countersign.reviewer.page.BannerResource;
import dev.countersign.reviewer.page.HistoryPage;
import dev.countersign.reviewer.page.ProposalPageModels;
import dev.countersign.reviewer.page.ProposalPages;
import dev.countersign.reviewer.page.SignInResource;
import dev.countersign.reviewer.page.Site;
import dev.countersign.reviewer.queue.QueuePages;
import dev.countersign.reviewer.signin.Sessions;
import dev.countersign.reviewer.undo.Blame;
import dev.countersign.reviewer.undo.BlamePage;
import dev.countersign.reviewer.undo.BlameResource;
import dev.countersign.reviewer.undo.RangeUndoResource;
import dev.countersign.reviewer.undo.UndoPage;
import dev.countersign.reviewer.webhook.Webhooks;
import dev.countersign.schemas.Topic;
import io.dropwizard.core.setup.Environment;
import io.dropwizard.jersey.setup.JerseyEnvironment;
import java.sql.SQLException;
import java.util.List;
import org.glassfish.jersey.server.ServerProperties;

/** Serves people: decisions, the review page, expiry and webhooks. */
public final class ReviewerService implements Service {
  private final ProcessScope process;
  private final DatabaseScope scope;
  private final SharedApiService api;
  private final MaskedEffects maskedEffects;
  private final Janitor janitor;
  private final Webhooks webhooks;
  private final Inbox notices;

  public ReviewerService(ProcessScope process, DatabaseScope scope, SharedApiService api) {
    this.process = process;
    this.scope = scope;
    this.api = api;
    this.maskedEffects =
        new MaskedEffects(scope.records(), scope.policy(), scope.catalogs(), process.memory());
    this.janitor = new Janitor(scope.records(), scope.bus(), process.health());
    this.webhooks =
        new Webhooks(
            scope.settings().webhooks(),
            scope.records(),
            scope.settings().http(),
            process.metrics(),
            process.health());
    this.notices =
        new Inbox(
            scope.settings().kafka(),
            scope.login(),
            List.of(Topic.VERDICTS, Topic.OUTCOMES),
            process.health(),
            new NoticeSorter(scope.bus()));
    api.answers().views().maskWith(maskedEffects::mask);
  }

  @Override
  public void routes(Environment environment) {
    JerseyEnvironment jersey = environment.jersey();
    Decisions decisions = new Decisions(scope.records(), scope.bus(), process.clock());
    UndoRequests undos = api.undos(scope);
    BulkDecisions bulkDecisions = new BulkDecisions(api.answers(), decisions, process.health());
    FreezeSwitch freezes =
        new FreezeSwitch(scope.records(), scope.policy(), scope.settings().auth().operatorGroups());
    Fixes fixes =
        new Fixes(
            scope.records(),
            scope.policy(),
            maskedEffects,
            scope.bus(),
            scope.settings().admission(),
            new ProposalOffers(process.clock(), scope.secretParameters(process)));
    Diffs diffs = new Diffs(scope.policy(), scope.catalogs());
    Blame blame = new Blame(scope.records(), scope.policy(), scope.catalogs(), maskedEffects);

    jersey.register(new RangeUndoResource(api.answers(), undos));
    jersey.register(new BlameResource(blame, api.answers().views()));
    LeaveOuts leaveOuts = new LeaveOuts(decisions, maskedEffects);
    jersey.register(new DecisionResource(api.answers(), decisions, leaveOuts));

    jersey.register(new JobDecisionResource(api.jobs(), decisions));
    jersey.register(new BulkDecisionResource(bulkDecisions));
    jersey.register(new FreezeResource(freezes));
    jersey.register(new FixResource(api.answers(), fixes));
    jersey.register(new ChangesResource(api.answers(), maskedEffects, diffs));

    // Behind a proxy only the browser knows the scheme and host, so redirects name neither.
    jersey.property(ServerProperties.LOCATION_HEADER_RELATIVE_URI_RESOLUTION_DISABLED, true);
    Sessions sessions = new Sessions(scope.records(), scope.settings().auth());
    Site site =
        new Site(
            scope.settings().http(), sessions, scope.records(), process.health(), process.clock());
    ProposalPageModels pageModels =
        new ProposalPageModels(scope.records(), maskedEffects, diffs, api.jobs());
    jersey.register(new AssetResource());
    jersey.register(new JobPage(site, api.jobs(), api.jobControls(scope)));
    jersey.register(new SignInResource(site, sessions, scope.settings()));
    jersey.register(new UndoPage(site, api.answers(), undos));
    jersey.register(new BlamePage(site, blame, maskedEffects));
    jersey.register(new BannerResource(site));
    jersey.register(new QueuePages(site, scope.records(), maskedEffects, diffs, bulkDecisions));
    jersey.register(new AgentPages(site, scope.records(), scope.policy(), freezes));
    jersey.register(new FixPage(site, api.answers(), scope.policy(), fixes));
    jersey.register(new HistoryPage(site, scope.records(), scope.policy(), scope.catalogs()));
    jersey.register(new ProposalPages(site, api.answers(), pageModels, decisions, leaveOuts));
  }

  @Override
  public void start() throws SQLException {
    webhooks.start();
    janitor.start();
    notices.start();
  }

  @Override
  public void close() {
    notices.close();
    janitor.close();
    webhooks.close();
  }
}
