package dev.countersign.reviewer.page;

import dev.countersign.api.Wait;
import dev.countersign.api.Waiters;
import dev.countersign.model.Hashes;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Secret;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.platform.Health;
import dev.countersign.platform.http.Problems;
import dev.countersign.platform.http.Query;
import dev.countersign.platform.settings.HttpSettings;
import dev.countersign.reviewer.signin.Sessions;
import dev.countersign.store.Database;
import dev.countersign.store.records.Control;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Cookie;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** What every page has in common: the session, the headers, and what a refusal looks like. */
public final class Site {
  static final String SESSION_COOKIE = "countersign_session";

  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(ContentType.Html);
  private static final String CONTENT_POLICY =
      "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  /** Answers one request. */
  @FunctionalInterface
  public interface Handler<T> {
    Response answer(T given) throws SQLException;
  }

  /** Answers a form that a signed-in person sent. */
  @FunctionalInterface
  public interface FormHandler {
    Response answer(Visit visit, Form form) throws SQLException;
  }

  /** Most dry runs and commits end within this, so the page after a form usually shows the end. */
  private static final Wait SETTLING = new Wait(Duration.ofSeconds(3), false);

  private final Sessions sessions;
  private final Database database;
  private final Health health;
  private final Clock clock;
  private final URI address;
  private final boolean secure;

  public Site(HttpSettings http, Sessions sessions, Database database, Health health, Clock clock) {
    this.database = database;
    this.health = health;
    this.clock = clock;
    this.sessions = sessions;
    this.address = URI.create(http.linkBase());
    this.secure = "https".equalsIgnoreCase(address.getScheme());
  }

  /** A page for signed-in people. Anyone else is sent to sign in, and back afterwards. */
  public Response get(ContainerRequestContext request, Handler<Visit> handler) {
    return open(
        request,
        any -> {
          Optional<Visit> visit = visit(request);
          if (visit.isEmpty()) {
            String query = request.getUriInfo().getRequestUri().getRawQuery();
            String here =
                "/" + request.getUriInfo().getPath(false) + (query == null ? "" : "?" + query);
            return redirect(here.equals("/") ? "/sign-in" : "/sign-in?next=" + Frame.encoded(here))
                .build();
          }
          try {
            return handler.answer(visit.get());
          } catch (Refusal refusal) {
            return refusal(visit.get().frame(), refusal.problem());
          }
        });
  }

  /** A form from one of this site's own pages, in a session that still holds. */
  public Response post(ContainerRequestContext request, FormHandler handler) {
    return open(
        request,
        any -> {
          Form form = form(request);
          Visit visit =
              visit(request)
                  .orElseThrow(
                      () ->
                          new Refusal(
                              Reason.FORBIDDEN,
                              "Your session has ended, so nothing was done.",
                              "Sign in again."));
          if (!new Secret(visit.frame().csrf()).equals(new Secret(form.text("csrf")))) {
            throw forged();
          }
          try {
            return handler.answer(visit, form);
          } catch (Refusal refusal) {
            return refusal(visit.frame(), refusal.problem());
          }
        });
  }

  /** A page that needs no session. Whatever goes wrong is shown as a page too. */
  Response open(ContainerRequestContext request, Handler<ContainerRequestContext> handler) {
    if (!health.isUp(Health.POSTGRES)) {
      return outage(request, false);
    }
    try {
      return handler.answer(request);
    } catch (SQLException | RuntimeException e) {
      Problem problem = Problems.of(e, health);
      return problem.is(Reason.UNAVAILABLE) ? outage(request, true) : refusal(frame(), problem);
    }
  }

  /** The browser asks again by itself. A form is never sent again: that leads to the queue. */
  private Response outage(ContainerRequestContext request, boolean begun) {
    boolean form = request.getMethod().equals("POST");
    return page("outage", new OutagePage(frame(), form, begun))
        .status(Response.Status.SERVICE_UNAVAILABLE)
        .header("Refresh", form ? "15; url=" + address.getRawPath() + "/" : "2")
        .build();
  }

  /** Leads to a proposal's page, after a short wait for its dry run or its commit. */
  public Response proposalOnceSettled(Waiters waiters, Proposal proposal) {
    waiters.await(proposal, SETTLING::isOver, SETTLING.time()).join();
    return redirect("/proposals/" + proposal.id()).build();
  }

  /** Reads a form, unless the browser says that another site sent it. */
  Form form(ContainerRequestContext request) {
    String site = request.getHeaderString("Sec-Fetch-Site");
    String origin = request.getHeaderString("Origin");
    boolean ours =
        site != null
            ? site.equals("same-origin")
            : origin == null
                || Stream.of(address.getRawAuthority(), request.getHeaderString("Host"))
                    .anyMatch(host -> origin.endsWith("://" + host));
    if (!ours) {
      throw forged();
    }
    return Form.read(request.getEntityStream());
  }

  Frame frame() {
    return new Frame(address.getRawPath(), clock.instant(), null, "", null);
  }

  /** Renders a template whose one parameter is {@code model}. */
  public Response.ResponseBuilder page(String template, Object model) {
    StringOutput html = new StringOutput();
    TEMPLATES.render(template + ".jte", model, html);
    return guarded(Response.ok(html.toString(), "text/html; charset=utf-8"));
  }

  public Response.ResponseBuilder redirect(String path) {
    return guarded(
        Response.status(Response.Status.SEE_OTHER).header("Location", address.getRawPath() + path));
  }

  static Response.ResponseBuilder guarded(Response.ResponseBuilder response) {
    return response
        .header("Content-Security-Policy", CONTENT_POLICY)
        .header("X-Content-Type-Options", "nosniff")
        .header("Referrer-Policy", "same-origin")
        .header("Cross-Origin-Opener-Policy", "same-origin")
        .header("Cross-Origin-Resource-Policy", "same-origin")
        .header("Cache-Control", "no-store");
  }

  Optional<String> cookie(ContainerRequestContext request, String name) {
    return Optional.ofNullable(request.getCookies().get(cookieName(name))).map(Cookie::getValue);
  }

  /** Lax, because a link in a chat message must open the proposal without another sign-in. */
  String setCookie(String name, String value, Duration life) {
    return cookieName(name)
        + "="
        + value
        + "; Path=/; Max-Age="
        + life.toSeconds()
        + "; HttpOnly; SameSite=Lax"
        + (secure ? "; Secure" : "");
  }

  private String cookieName(String name) {
    return secure ? "__Host-" + name : name;
  }

  Optional<Visit> visit(ContainerRequestContext request) throws SQLException {
    Optional<Secret> session = cookie(request, SESSION_COOKIE).map(Secret::new);
    if (session.isEmpty()) {
      return Optional.empty();
    }
    String csrf = Hashes.sha256("csrf:" + session.get().reveal());
    Reviewer reviewer = sessions.reviewer(session.get()).orElse(null);
    if (reviewer == null) {
      return Optional.empty();
    }
    Frame frame =
        new Frame(
            address.getRawPath(), clock.instant(), reviewer, csrf, database.call(Control::read));
    return Optional.of(new Visit(reviewer, frame, new Query(request.getUriInfo())));
  }

  private Response refusal(Frame frame, Problem problem) {
    return page("problem", new ProblemPage(frame, problem))
        .status(Problems.status(problem))
        .build();
  }

  private static Refusal forged() {
    return new Refusal(
        Reason.FORBIDDEN,
        "That form did not come from this session, so nothing was done.",
        "Open the page again, and send it from there.");
  }

  /** The model of outage.jte: whether a form was sent, and whether work on it had begun. */
  public record OutagePage(Frame frame, boolean form, boolean begun) {}

  /** The model of problem.jte. */
  public record ProblemPage(Frame frame, Problem problem) {}
}
