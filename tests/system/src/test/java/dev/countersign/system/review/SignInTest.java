package dev.countersign.system.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.embedded.Ports;
import dev.countersign.model.Secret;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.platform.settings.AuthSettings;
import dev.countersign.reviewer.signin.OpenId;
import dev.countersign.system.Client;
import dev.countersign.system.NodeScript;
import dev.countersign.system.Rig;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Links, tokens, a real OpenID provider, and what keeps a session safe. */
class SignInTest {
  private static final int PROVIDER_PORT = Ports.free();

  private static Rig rig;
  private static NodeScript provider;

  @BeforeAll
  static void start() throws Exception {
    rig =
        Bakery.start(
            """
          annex-bot: {role: $role, profile: controlled_dml, allowed_schemas: [annex]}
        auth:
          all_tenants_groups: [everywhere]
          pii_groups: [privacy]
          jwt: {issuer: 'http://127.0.0.1:%1$d', audience: countersign, jwks_url: 'http://127.0.0.1:%1$d/jwks',
                claims: {agent: client_id, on_behalf_of: email}}
          oidc: {issuer: 'http://127.0.0.1:%1$d', client_id: countersign, client_secret: 'a secret: with+signs', reviewer_groups: [dba, 'domain:mill.test'],
                 claims: {groups: realm_access.roles, tenant_id: org.id}}
        """
                .formatted(PROVIDER_PORT));
    provider =
        NodeScript.start(
            "openid-provider.mjs",
            Map.of(),
            Integer.toString(PROVIDER_PORT),
            rig.url() + "/sign-in/callback");
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(() -> assertThat(provider.log()).content().contains("listening"));
  }

  @AfterAll
  static void stop() {
    if (provider != null) {
      provider.close();
    }
    rig.close();
  }

  @Test
  void aLinkSurvivesBeingLookedAtAndWorksOnce() throws Exception {
    String link = Bakery.link(rig, rig.reviewer("linked"));
    Map<String, String> form = Map.of("code", link.substring(link.indexOf('=') + 1));
    Visitor visitor = new Visitor(rig);
    assertThat(visitor.read(link)).contains("Sign in as linked");
    assertThat(visitor.cookies).isEmpty();

    assertThat(visitor.post("/sign-in", form).headers().firstValue("Set-Cookie").orElseThrow())
        .contains("HttpOnly", "SameSite=Lax");
    HttpResponse<String> queue = visitor.get("/");
    assertThat(queue.body()).contains("linked");
    assertThat(queue.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
    assertThat(new Visitor(rig).post("/sign-in", form).statusCode()).isEqualTo(403);
    assertThat(new Visitor(rig).get(link).body()).contains("has been used or has expired");
  }

  @Test
  void revokingSigningOutAndTimeAllEndASession() throws Exception {
    Client reviewer = rig.reviewer("leaving");
    Visitor revoked = Visitor.signedIn(rig, reviewer);
    String link = Bakery.link(rig, reviewer);
    revoked.read("/");
    rig.cli("token", "revoke", reviewer.credential().keyId()).ok();
    assertThat(revoked.get("/").statusCode()).isEqualTo(303);
    assertThat(revoked.get(link).statusCode()).isEqualTo(403);

    Client staying = rig.reviewer("staying");
    Visitor out = Visitor.signedIn(rig, staying);
    Map<String, String> kept = Map.copyOf(out.cookies);
    out.post("/sign-out", Map.of("csrf", out.csrf()));
    out.cookies.putAll(kept);
    assertThat(out.get("/").statusCode()).isEqualTo(303);

    Visitor late = Visitor.signedIn(rig, staying);
    String lateLink = Bakery.link(rig, staying);
    rig.execute(
        "UPDATE countersign_state.session SET expires_at = now(); UPDATE countersign_state.sign_in_link SET expires_at = now()");
    assertThat(late.get("/history?agent=x").headers().firstValue("Location"))
        .hasValue("/sign-in?next=%2Fhistory%3Fagent%3Dx");
    assertThat(late.get(lateLink).statusCode()).isEqualTo(403);
  }

  @Test
  void aFormNeedsItsSessionsTokenAndThisSitesOrigin() throws Exception {
    Client bot = rig.agent("shop-bot");
    JsonNode proposal = bot.propose("UPDATE product SET price = 1 WHERE id = 1");
    Client reviewer = rig.reviewer("careful");
    Visitor visitor = Visitor.signedIn(rig, reviewer);
    String page = Bakery.page(proposal);
    Map<String, String> form =
        new HashMap<>(
            Map.of("decision", "approve", "digest", proposal.at("/effect/digest").asText()));

    assertThat(visitor.post(page, form).statusCode()).isEqualTo(403);
    form.put("csrf", Visitor.signedIn(rig, reviewer).csrf());
    assertThat(visitor.post(page, form).statusCode()).isEqualTo(403);
    form.put("csrf", visitor.csrf());
    assertThat(visitor.post(page, form, "Sec-Fetch-Site", "same-site").statusCode()).isEqualTo(403);
    assertThat(visitor.post(page, form, "Origin", "https://other.test").statusCode())
        .isEqualTo(403);
    assertThat(visitor.get(Client.path(proposal)).statusCode())
        .as("a cookie does not open the API")
        .isEqualTo(401);
    assertThat(bot.reread(proposal, "").get("decisions")).isEmpty();

    assertThat(visitor.post(page, form, "Origin", rig.url()).statusCode()).isEqualTo(303);
    assertThat(Client.standing(bot.reread(proposal, "?wait=60&until=final")))
        .isEqualTo("committed");
  }

  @Test
  void badInputGetsAPageAndLeadsNowhereElse() throws Exception {
    assertThat(
            new Visitor(rig)
                .post("/sign-in", Map.of("token", rig.agent("shop-bot").token()))
                .statusCode())
        .isEqualTo(403);
    Visitor visitor = new Visitor(rig);
    String token = rig.reviewer("lost").token();
    for (String next :
        List.of("//other.test", "https://other.test", "/\\other.test", "/a\r\nX: y")) {
      assertThat(
              visitor
                  .post("/sign-in", Map.of("token", token, "next", next))
                  .headers()
                  .firstValue("Location"))
          .hasValue("/");
    }
    for (String address :
        List.of(
            "/proposals/nothing",
            "/history?since=soon",
            "/history?table=a.b.c",
            "/history?agent=%00",
            "/?cursor=x")) {
      HttpResponse<String> answer = visitor.get(address);
      assertThat(answer.statusCode()).as(address).isIn(400, 404);
      assertThat(answer.body()).startsWith("<!DOCTYPE html>");
    }
  }

  @Test
  void groupsWidenWhatATokenSeesInTheApiAndOnThePage() throws Exception {
    rig.cli("annotate", "public.product.price", "{\"pii\": true}").ok();
    JsonNode proposal =
        rig.agent("shop-bot").propose("UPDATE product SET price = 731.25 WHERE id = 3");
    Client confined = inNorth("bakers");
    assertThat(confined.get(Client.path(proposal)).status()).isEqualTo(404);
    assertThat(Visitor.signedIn(rig, confined).get(Bakery.page(proposal)).statusCode())
        .isEqualTo(404);

    Client roaming = inNorth("everywhere");
    assertThat(roaming.changes(proposal).toString()).doesNotContain("731.25");
    assertThat(Visitor.signedIn(rig, roaming).read(Bakery.page(proposal))).doesNotContain("731.25");

    Client trusted = inNorth("everywhere", "privacy");
    assertThat(trusted.changes(proposal).toString()).contains("731.25");
    assertThat(Visitor.signedIn(rig, trusted).read(Bakery.page(proposal))).contains("731.25");
    rig.cli("annotate", "public.product.price", "--remove").ok();
  }

  @Test
  void theHistoryFindsABareNameInAnySchema() throws Exception {
    rig.execute(
        "CREATE SCHEMA annex; CREATE TABLE annex.oven (id int PRIMARY KEY);"
            + " GRANT USAGE ON SCHEMA annex TO $role; GRANT ALL ON annex.oven TO $role");
    rig.cli("sync", "--database", rig.database().adminUrl()).ok();
    JsonNode proposal = rig.agent("annex-bot").propose("INSERT INTO annex.oven VALUES (1)");
    Visitor visitor = Visitor.signedIn(rig, rig.reviewer("searching"));
    await()
        .untilAsserted(
            () -> assertThat(visitor.read("/history?table=oven")).contains(Bakery.page(proposal)));
  }

  @Test
  void aProviderSignsInItsReviewersAndLeadsBackToThePage() throws Exception {
    JsonNode proposal = rig.agent("shop-bot").propose("UPDATE product SET price = 1 WHERE id = 2");
    HttpResponse<String> landed = throughProvider(new Visitor(rig), "u1", Bakery.page(proposal));
    assertThat(landed.body()).contains("dba@bakery.test", "Updates 1 product");

    HttpResponse<String> northern = throughProvider(new Visitor(rig), "u4", Bakery.page(proposal));
    assertThat(northern.statusCode()).as("another tenant's reviewer").isEqualTo(404);
    assertThat(northern.body()).contains("miller@mill.test");

    HttpResponse<String> unverified = throughProvider(new Visitor(rig), "u3", "/");
    assertThat(unverified.statusCode()).isEqualTo(403);
    assertThat(unverified.body()).contains("has not verified the address");

    Visitor outsider = new Visitor(rig);
    assertThat(throughProvider(outsider, "u2", "/").body())
        .contains("none of the groups that may review");
    assertThat(outsider.cookies).doesNotContainKey("countersign_session");
  }

  @Test
  void anMcpHostSignsInByOAuthAndItsPersonCannotApprove() throws Exception {
    NodeScript.start(
            "mcp-sign-in.mjs",
            Map.of(),
            rig.url() + "/mcp",
            "u1",
            "UPDATE product SET price = 2 WHERE id = 4")
        .awaitSuccess();
    String id =
        rig.query("SELECT id::text FROM countersign.proposal WHERE idempotency_key = 'oauth'");
    JsonNode proposal = rig.reviewer("other").get("/v1/proposals/" + id + "?wait=60").ok();
    assertThat(proposal.get("on_behalf_of").asText()).isEqualTo("dba@bakery.test");

    Visitor samePerson = new Visitor(rig);
    throughProvider(samePerson, "u1", "/");
    HttpResponse<String> answer =
        samePerson.post(
            Bakery.page(proposal),
            Map.of(
                "decision",
                "approve",
                "digest",
                proposal.at("/effect/digest").asText(),
                "csrf",
                samePerson.csrf()));
    assertThat(answer.statusCode()).isEqualTo(403);
    assertThat(answer.body()).contains("on your behalf");
  }

  @Test
  void theScopesAreASettingAndAWrongIssuerIsExplained() {
    AuthSettings.Oidc set = rig.settings().auth().oidc();
    BiFunction<String, Set<String>, URI> begin =
        (suffix, scopes) ->
            new OpenId(
                    new AuthSettings.Oidc(
                        URI.create(set.issuer() + suffix),
                        set.clientId(),
                        set.clientSecret(),
                        set.reviewerGroups(),
                        scopes,
                        set.claims()),
                    URI.create(rig.url()))
                .begin(Secret.random());

    assertThat(begin.apply("", null)).hasParameter("scope", "openid profile email groups");
    assertThat(begin.apply("", Set.of("email"))).hasParameter("scope", "openid email");
    assertThatThrownBy(() -> begin.apply("/", null))
        .hasMessageContaining("issuer")
        .hasMessageContaining(set.issuer().toString());
  }

  @Test
  void aProvidersErrorIsShownAsTextAndOnlyToTheBrowserThatAsked() throws Exception {
    HttpResponse<String> denied = throughProvider(new Visitor(rig), "unassigned", "/");
    assertThat(denied.statusCode()).isEqualTo(403);
    assertThat(denied.body())
        .contains("access_denied", "&lt;b&gt;Not assigned")
        .doesNotContain("<b>Not");
    assertThat(new Visitor(rig).get(denied.uri().toString()).body()).doesNotContain("Not assigned");
  }

  @Test
  void aProvidersAnswerWorksOnlyOnceAndInTheBrowserThatAsked() throws Exception {
    Visitor requestContext = new Visitor(rig);
    String address = requestContext.follow("/sign-in/provider").uri() + "?account=u1";
    while (!address.startsWith(rig.url())) {
      address =
          URI.create(address)
              .resolve(requestContext.get(address).headers().firstValue("Location").orElseThrow())
              .toString();
    }
    Visitor other = new Visitor(rig);
    other.follow("/sign-in/provider");
    assertThat(other.get(address).statusCode()).isEqualTo(403);

    Visitor again = new Visitor(rig);
    again.cookies.putAll(requestContext.cookies);
    assertThat(requestContext.get(address).statusCode()).isEqualTo(303);
    assertThat(again.get(address).statusCode()).isEqualTo(403);
  }

  private static Client inNorth(String... groups) {
    return rig.client(new Reviewer("northern", null, "north", false, Set.of(groups), false));
  }

  private static HttpResponse<String> throughProvider(Visitor visitor, String account, String next)
      throws Exception {
    return visitor.follow(
        visitor.follow("/sign-in/provider?next=" + next).uri() + "?account=" + account);
  }
}
