package dev.countersign.reviewer.page;

import dev.countersign.model.Hashes;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Secret;
import dev.countersign.platform.http.Problems;
import dev.countersign.platform.http.Query;
import dev.countersign.platform.settings.HttpSettings;
import dev.countersign.reviewer.signin.Sessions;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Cookie;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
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

  private final Sessions sessions;
  private final URI address;
  private final boolean secure;

  public Site(HttpSettings http, Sessions sessions) {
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
            return redirect(
                    here.equals("/")
                        ? "/sign-in"
                        : "/sign-in?next=" + URLEncoder.encode(here, StandardCharsets.UTF_8))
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
          if (!new Secret(visit.csrf()).equals(new Secret(form.text("csrf")))) {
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
    try {
      return handler.answer(request);
    } catch (SQLException | RuntimeException e) {
      return refusal(frame(), Problems.of(e));
    }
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
    return new Frame(address.getRawPath(), null, "");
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

  private Optional<Visit> visit(ContainerRequestContext request) throws SQLException {
    Optional<Secret> session = cookie(request, SESSION_COOKIE).map(Secret::new);
    if (session.isEmpty()) {
      return Optional.empty();
    }
    String csrf = Hashes.sha256("csrf:" + session.get().reveal());
    return sessions
        .reviewer(session.get())
        .map(
            reviewer ->
                new Visit(reviewer, csrf, address.getRawPath(), new Query(request.getUriInfo())));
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

  /** The model of problem.jte. */
  public record ProblemPage(Frame frame, Problem problem) {}
}
