package dev.countersign.reviewer;

import dev.countersign.reviewer.decision.DecisionResource;
import dev.countersign.reviewer.decision.Decisions;
import dev.countersign.reviewer.masking.Exhibits;
import dev.countersign.reviewer.page.AssetResource;
import dev.countersign.reviewer.page.Dossiers;
import dev.countersign.reviewer.page.ListPages;
import dev.countersign.reviewer.page.ProposalPages;
import dev.countersign.reviewer.page.SignInResource;
import dev.countersign.reviewer.page.Site;
import dev.countersign.reviewer.signin.Sessions;
import dev.countersign.reviewer.undo.Blame;
import dev.countersign.reviewer.undo.BlamePage;
import dev.countersign.reviewer.undo.BlameResource;
import dev.countersign.reviewer.undo.RangeUndoResource;
import dev.countersign.reviewer.undo.UndoPage;
import dev.countersign.reviewer.webhook.Webhooks;
import dev.countersign.runtime.Service;
import dev.countersign.runtime.ServiceContext;
import dev.countersign.runtime.http.Undos;
import dev.countersign.runtime.kafka.Inbox;
import dev.countersign.schemas.Topic;
import io.dropwizard.core.setup.Environment;
import io.dropwizard.jersey.setup.JerseyEnvironment;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import org.glassfish.jersey.server.ServerProperties;

/** The person's door: decisions, the review page, expiry and webhooks. */
public final class ReviewerService implements Service {
  private final ServiceContext context;
  private final Exhibits exhibits;
  private final Janitor janitor;
  private final Webhooks webhooks;
  private final Inbox notices;

  public ReviewerService(ServiceContext context) {
    this.context = context;
    this.exhibits = new Exhibits(context);
    this.janitor = new Janitor(context.database(), context.bus());
    this.webhooks = new Webhooks(context);
    this.notices =
        new Inbox(
            context, List.of(Topic.VERDICTS, Topic.OUTCOMES), new NoticeSorter(context.bus()));
    context.door().views().maskWith(exhibits::mask);
  }

  @Override
  public void routes(Environment environment) {
    JerseyEnvironment jersey = environment.jersey();
    Decisions decisions = new Decisions(context.database(), context.bus(), Clock.systemUTC());
    Undos undos = new Undos(context);
    Blame blame = new Blame(context, exhibits);
    context.door().recordPeoplesUndosWith(undos);
    jersey.register(new RangeUndoResource(context.door(), undos));
    jersey.register(new BlameResource(blame, context.door().views()));
    jersey.register(new DecisionResource(context, decisions));
    jersey.register(new ChangesResource(context.door(), exhibits));

    // Behind a proxy only the browser knows the scheme and host, so redirects name neither.
    jersey.property(ServerProperties.LOCATION_HEADER_RELATIVE_URI_RESOLUTION_DISABLED, true);
    Sessions sessions = new Sessions(context.database(), context.settings().auth());
    Site site = new Site(context.settings().http(), sessions);
    Dossiers dossiers = new Dossiers(context, exhibits);
    jersey.register(new AssetResource());
    jersey.register(new SignInResource(site, sessions, context.settings()));
    jersey.register(new UndoPage(site, context.door()));
    jersey.register(new BlamePage(site, blame, exhibits));
    jersey.register(new ListPages(site, context));
    jersey.register(new ProposalPages(site, context.door(), dossiers, decisions));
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
