package dev.countersign.reviewer.page;

import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import dev.countersign.model.Refusal;
import dev.countersign.model.Secret;
import dev.countersign.platform.http.Problems;
import dev.countersign.platform.http.Query;
import dev.countersign.platform.settings.AuthSettings;
import dev.countersign.platform.settings.Settings;
import dev.countersign.reviewer.signin.OpenId;
import dev.countersign.reviewer.signin.Sessions;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Signing in, by link, token or OpenID Connect, and out. */
@Path("/")
public final class SignInResource {
  private static final String ATTEMPT_COOKIE = "countersign_sign_in";
  private static final Duration ATTEMPT_LIFETIME = Duration.ofMinutes(10);

  /** The pages that a sign-in may lead back to. Nothing here can name another site. */
  private static final Pattern OWN_PAGE =
      Pattern.compile("/[a-z][\\w/-]{0,200}(\\?[\\w=&%.+-]{0,1000})?");

  /**
   * The model of signIn.jte.
   *
   * @param holder whom {@code code} would sign in, if it is a usable link
   * @param provider the identity provider's host, if there is one
   */
  public record SignInPage(
      Frame frame,
      String next,
      String code,
      @Nullable String holder,
      @Nullable String provider,
      @Nullable Problem problem) {}

  @FunctionalInterface
  private interface Opening {
    Secret session() throws SQLException;
  }

  private final Site site;
  private final Sessions sessions;
  private final @Nullable OpenId openId;
  private final @Nullable String provider;

  public SignInResource(Site site, Sessions sessions, Settings settings) {
    this.site = site;
    this.sessions = sessions;
    AuthSettings.Oidc oidc = settings.auth().oidc();
    URI callback = URI.create(settings.http().linkBase() + "/sign-in/callback");
    this.openId = oidc == null ? null : new OpenId(oidc, callback);
    this.provider = oidc == null ? null : oidc.issuer().getHost();
  }

  /** Opening a link only shows a button, so a chat service's preview does not use it up. */
  @GET
  @Path("sign-in")
  public Response show(@Context ContainerRequestContext request) {
    return site.open(
        request,
        any -> {
          String code = parameter(request, "code");
          String holder = code.isEmpty() ? null : sessions.linkHolder(code).orElse(null);
          Problem problem =
              code.isEmpty() || holder != null ? null : Sessions.spentLink().problem();
          return page(
              new SignInPage(
                  site.frame(),
                  ownPage(parameter(request, "next")),
                  code,
                  holder,
                  provider,
                  problem));
        });
  }

  @POST
  @Path("sign-in")
  public Response signIn(@Context ContainerRequestContext request) {
    return site.open(
        request,
        any -> {
          Form form = site.form(request);
          String code = form.text("code");
          return enter(
              request,
              form.text("next"),
              () ->
                  code.isEmpty()
                      ? sessions.withToken(form.text("token"))
                      : sessions.withLink(code));
        });
  }

  @GET
  @Path("sign-in/provider")
  public Response begin(@Context ContainerRequestContext request) {
    return site.open(
        request,
        any -> {
          Secret attempt = Secret.random();
          String kept =
              attempt.reveal()
                  + "."
                  + URLEncoder.encode(ownPage(parameter(request, "next")), StandardCharsets.UTF_8);
          return Site.guarded(Response.seeOther(openId().begin(attempt)))
              .header("Set-Cookie", site.setCookie(ATTEMPT_COOKIE, kept, ATTEMPT_LIFETIME))
              .build();
        });
  }

  @GET
  @Path("sign-in/callback")
  public Response finish(@Context ContainerRequestContext request) {
    return site.open(
        request,
        any -> {
          String[] kept = site.cookie(request, ATTEMPT_COOKIE).orElse("").split("\\.", 2);
          Secret attempt = kept.length == 2 ? new Secret(kept[0]) : Secret.random();
          Response answer =
              enter(
                  request,
                  kept.length == 2 ? URLDecoder.decode(kept[1], StandardCharsets.UTF_8) : "",
                  () ->
                      sessions.withProvider(
                          openId()
                              .finish(
                                  attempt,
                                  new OpenId.Answer(
                                      parameter(request, "state"),
                                      parameter(request, "code"),
                                      parameter(request, "error"),
                                      parameter(request, "error_description")))));
          return Response.fromResponse(answer)
              .header("Set-Cookie", site.setCookie(ATTEMPT_COOKIE, "", Duration.ZERO))
              .build();
        });
  }

  @POST
  @Path("sign-out")
  public Response signOut(@Context ContainerRequestContext request) {
    return site.post(
        request,
        (visit, form) -> {
          endSession(request);
          return site.redirect("/sign-in")
              .header("Set-Cookie", site.setCookie(Site.SESSION_COOKIE, "", Duration.ZERO))
              .build();
        });
  }

  private Response enter(ContainerRequestContext request, String next, Opening opening)
      throws SQLException {
    try {
      Secret session = opening.session();
      endSession(request);
      return site.redirect(ownPage(next))
          .header(
              "Set-Cookie",
              site.setCookie(Site.SESSION_COOKIE, session.reveal(), Sessions.LIFETIME))
          .build();
    } catch (Refusal refusal) {
      return page(
          new SignInPage(site.frame(), ownPage(next), "", null, provider, refusal.problem()));
    }
  }

  private void endSession(ContainerRequestContext request) throws SQLException {
    Optional<String> session = site.cookie(request, Site.SESSION_COOKIE);
    if (session.isPresent()) {
      sessions.end(new Secret(session.get()));
    }
  }

  private Response page(SignInPage page) {
    Problem problem = page.problem();
    return site.page("signIn", page)
        .status(problem == null ? 200 : Problems.status(problem))
        .build();
  }

  private OpenId openId() {
    if (openId == null) {
      throw new Refusal(
          Reason.NOT_FOUND,
          "No identity provider is set up.",
          "Sign in with a link or a token, or set auth.oidc.");
    }
    return openId;
  }

  private static String parameter(ContainerRequestContext request, String name) {
    return Objects.requireNonNullElse(new Query(request.getUriInfo()).text(name), "");
  }

  private static String ownPage(String next) {
    return OWN_PAGE.matcher(next).matches() ? next : "/";
  }
}
