package dev.countersign.platform.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.PlainObject;
import com.nimbusds.jose.crypto.factories.DefaultJWSSignerFactory;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.OctetSequenceKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jose.util.Base64URL;
import com.sun.net.httpserver.HttpServer;
import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.Refusal;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.identity.Reviewer;
import dev.countersign.model.identity.Scope;
import dev.countersign.platform.settings.AuthSettings;
import dev.countersign.platform.settings.Home;
import dev.countersign.platform.settings.SettingsFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JwtsTest {
  private static final long START = 1_800_000_000;
  private static final String ISSUER = "https://id.example";
  private static final String BOT = "'agent': 'bot'";

  @TempDir Path folder;
  private long now = START;
  private JWK key;
  private Jwts jwts;

  private final Clock clock =
      new Clock() {
        @Override
        public Instant instant() {
          return Instant.ofEpochSecond(now);
        }

        @Override
        public ZoneId getZone() {
          return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
          return this;
        }
      };

  @BeforeEach
  void publishOneKey() throws Exception {
    key = newKey("one");
    publish(key);
    jwts = fromFile("");
  }

  @Test
  void readsAnAgent() throws Exception {
    assertThat(jwts.verify(sign(key, BOT))).isEqualTo(Agent.named("bot"));
    String claims =
        ", 'tenant_id': 9007199254740993, 'workspace_id': 'a,b', 'read_workspaces': ['c,d', 4], 'on_behalf_of': 'ana', 'scope': 'openid read'";
    assertThat(jwts.verify(sign(key, BOT + claims)))
        .isEqualTo(
            new Agent(
                "bot",
                null,
                "9007199254740993",
                "a,b",
                List.of("c,d", "4"),
                "ana",
                Set.of(Scope.READ)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"''", "[]", "null", "'openid'", "'reader'"})
  void aScopeThatNamesNothingOfOursGrantsNothing(String scope) throws Exception {
    assertThat(((Agent) jwts.verify(sign(key, BOT + ", 'scope': " + scope))).scopes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'scp': ['read']",
        "'scp': 'openid read'",
        "'scp': ['read'], 'scope': 'read propose'",
        "'scp': 'read propose', 'scope': 'read'"
      })
  void scpNarrowsAsScopeDoes(String claims) throws Exception {
    assertThat(((Agent) jwts.verify(sign(key, BOT + ", " + claims))).scopes())
        .containsExactly(Scope.READ);
  }

  @Test
  void aMappedReviewerMustBeInAReviewerGroup() throws Exception {
    jwts = fromFile("claims: {reviewer: email, on_behalf_of: email}, reviewer_groups: [dba]");
    String ana = "'email': 'ana@example.com'";
    assertThat(answer(sign(key, ana + ", 'groups': ['dba']"))).isEqualTo("ana@example.com");
    assertThat(answer(sign(key, ana))).isEqualTo("forbidden");
    assertThat(answer(sign(key, ana + ", 'groups': ['sales']"))).isEqualTo("forbidden");
    assertThat(
            List.of(
                "'reviewer': 'ana', 'sub': 'ana', 'groups': ['dba']",
                ana + ", 'email_verified': false, 'groups': ['dba']",
                ana + ", 'email_verified': false, " + BOT))
        .allSatisfy(claims -> assertThat(answer(sign(key, claims))).isEqualTo("unauthenticated"));
    assertThat(((Agent) jwts.verify(sign(key, ana + ", " + BOT))).onBehalfOf())
        .isEqualTo("ana@example.com");
  }

  @Test
  void anAgentCanBeRequiredToNameItsPerson() throws Exception {
    jwts = fromFile("claims: {on_behalf_of: upn}, require_on_behalf_of: true");
    assertThat(answer(sign(key, BOT + ", 'upn': 'ana'"))).isEqualTo("bot");
    assertThat(answer(sign(key, BOT + ", 'email': 'ana'"))).isEqualTo("unauthenticated");
  }

  @Test
  void groupsDecideWhatAReviewerSees() throws Exception {
    assertThat(jwts.verify(sign(key, "'reviewer': 'ana', 'groups': 'cn=x,platform'")))
        .isEqualTo(new Reviewer("ana", null, null, false, Set.of("cn=x,platform"), false));
    assertThat(
            jwts.verify(sign(key, "'reviewer': 'ana', 'tenant_id': 'acme', 'groups': ['privacy']")))
        .isEqualTo(new Reviewer("ana", null, "acme", false, Set.of("privacy"), true));
    assertThat(jwts.verify(sign(key, "'reviewer': 'ana', 'groups': ['platform']")))
        .isEqualTo(new Reviewer("ana", null, null, true, Set.of("platform"), false));
    assertThat(jwts.verify(sign(key, BOT + ", 'reviewer': 'ana'"))).isEqualTo(Agent.named("bot"));
  }

  @Test
  void aRenamedClaimIsReadOnlyUnderItsNewName() throws Exception {
    jwts = fromFile("claims: {agent: 'https://id.example/bot', tenant_id: org.id}");
    assertThat(
            jwts.verify(
                    sign(
                        key,
                        "'https://id.example/bot': 'bot', 'org': {'id': 'acme'}, 'tenant_id': 'zenith'"))
                .tenant())
        .isEqualTo("acme");
    assertThat(answer(sign(key, BOT))).isEqualTo("unauthenticated");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'sub': 'nobody'",
        "'agent': ''",
        "'agent': true",
        "'agent': null, 'reviewer': 'ana'",
        "'agent': 'rule:x'",
        "'reviewer': 'Rule:x'",
        "'reviewer': 'ana '",
        "'reviewer': 'a\\u200bna'",
        BOT + ", 'tenant_id': ''",
        BOT + ", 'tenant_id': ['a']",
        BOT + ", 'tenant_id': 1.5",
        BOT + ", 'tenant_id': 'a\\u0000'",
        BOT + ", 'workspace_id': ' '",
        BOT + ", 'read_workspaces': ['']",
        BOT + ", 'read_workspaces': [null]",
        BOT + ", 'iss': 'https://other.example'",
        BOT + ", 'iss': null",
        BOT + ", 'aud': ['billing']",
        BOT + ", 'aud': null",
        BOT + ", 'exp': null",
        BOT + ", 'exp': 'never'",
        BOT + ", 'exp': 1800000000",
        BOT + ", 'nbf': 1800000031"
      })
  void refusesFaultyClaims(String claims) throws Exception {
    assertThat(answer(sign(key, claims))).isEqualTo("unauthenticated");
  }

  @Test
  void refusesWhatTheIssuerDidNotSign() throws Exception {
    JWK rsa = new RSAKeyGenerator(2048).keyID("rsa").generate();
    publish(key, rsa);
    assertThat(answer(sign(rsa, BOT))).isEqualTo("bot");
    JWK publicKeyAsSecret =
        new OctetSequenceKey.Builder(rsa.toRSAKey().toPublicKey().getEncoded())
            .keyID("rsa")
            .build();
    String good = sign(key, BOT);
    String other = sign(key, "'agent': 'admin'");
    assertThat(
            List.of(
                sign(newKey("one"), BOT),
                sign(publicKeyAsSecret, BOT),
                new PlainObject(payload(BOT)).serialize(),
                other.substring(0, other.lastIndexOf('.')) + good.substring(good.lastIndexOf('.')),
                "",
                "a.b.c",
                "bnVsbA.e30.AA",
                "e30.e30.AA"))
        .allSatisfy(token -> assertThat(answer(token)).isEqualTo("unauthenticated"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"EdDSA", "Ed25519"})
  void acceptsEd25519(String algorithm) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("Ed25519");
    KeyPair pair = generator.generateKeyPair();
    byte[] encoded = pair.getPublic().getEncoded();
    Base64URL point =
        Base64URL.encode(Arrays.copyOfRange(encoded, encoded.length - 32, encoded.length));
    publish(
        key,
        new OctetKeyPair.Builder(Curve.Ed25519, point).keyID("ed").build(),
        new OctetKeyPair.Builder(Curve.X25519, point).keyID("agreement").build(),
        new OctetKeyPair.Builder(Curve.Ed25519, Base64URL.encode("short")).keyID("short").build());
    String header = "'alg': '" + algorithm + "', 'kid': ";
    String good = signEd25519(pair, header + "'ed'");
    assertThat(answer(good)).isEqualTo("bot");
    assertThat(
            List.of(
                signEd25519(generator.generateKeyPair(), header + "'ed'"),
                signEd25519(pair, header + "'one'"),
                signEd25519(pair, header + "'agreement'"),
                signEd25519(pair, header + "'short'"),
                signEd25519(pair, header + "'ed', 'crit': ['x'], 'x': 1"),
                signEd25519(pair, "'alg': 'ES256', 'kid': 'ed'"),
                good.substring(0, good.length() - 4),
                good + "A"))
        .allSatisfy(token -> assertThat(answer(token)).isEqualTo("unauthenticated"));
  }

  @Test
  void aRememberedTokenStillExpires() throws Exception {
    String token = sign(key, BOT);
    now += 3599;
    assertThat(answer(token)).isEqualTo("bot");
    now++;
    assertThat(answer(token)).isEqualTo("unauthenticated");
  }

  @Test
  void followsTheKeyFile() throws Exception {
    String old = sign(key, BOT);
    assertThat(answer(old)).isEqualTo("bot");
    JWK secret = new OctetSequenceKeyGenerator(256).keyID("two").generate();
    publish(secret);
    now += 2;
    assertThat(answer(old)).isEqualTo("unauthenticated");
    assertThat(answer(sign(secret, BOT))).isEqualTo("bot");
    Files.writeString(folder.resolve("keys.json"), "{");
    assertThatThrownBy(() -> fromFile(""))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("is not a JWK Set");
  }

  @Test
  void followsTheUrlThroughRotationAndOutage() throws Exception {
    AtomicReference<String> served = new AtomicReference<>("down");
    AtomicInteger fetches = new AtomicInteger();
    HttpServer issuer =
        HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    issuer.createContext(
        "/",
        exchange -> {
          fetches.incrementAndGet();
          byte[] body = served.get().getBytes(UTF_8);
          exchange.sendResponseHeaders(served.get().equals("down") ? 503 : 200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    issuer.start();
    try {
      jwts = configured("jwks_url: 'http://127.0.0.1:" + issuer.getAddress().getPort() + "/keys'");
      String first = sign(key, BOT);
      assertThat(answer(first)).isEqualTo("unavailable");
      served.set(new JWKSet(key).toString());
      now++;
      assertThat(answer(first)).isEqualTo("bot");

      JWK next = newKey("two");
      JWK secret = new OctetSequenceKeyGenerator(256).keyID("shared").generate();
      served.set(new JWKSet(List.of(next.toPublicJWK(), secret)).toString(false));
      String second = sign(next, BOT);
      now++;
      assertThat(answer(second)).isEqualTo("bot");
      assertThat(answer(first)).isEqualTo("unauthenticated");
      assertThat(answer(sign(secret, BOT))).isEqualTo("unauthenticated");
      for (int unknown = 0; unknown < 20; unknown++) {
        assertThat(answer(first)).isEqualTo("unauthenticated");
      }
      assertThat(fetches).hasValue(4);

      served.set("down");
      now += 899;
      assertThat(answer(second)).isEqualTo("bot");
      now += 31;
      assertThat(answer(second)).isEqualTo("unavailable");
    } finally {
      issuer.stop(0);
    }
  }

  private String answer(String token) {
    try {
      return jwts.verify(token).name();
    } catch (Refusal refusal) {
      return refusal.problem().reason();
    }
  }

  private Jwts fromFile(String more) throws IOException {
    return configured("jwks_file: keys.json, " + more);
  }

  private Jwts configured(String keys) throws IOException {
    Home home = new Home(folder, Map.of());
    Files.writeString(
        home.settingsFile(),
        """
        database: {url: 'postgresql://db/shop'}
        auth: {all_tenants_groups: platform, pii_groups: privacy, jwt: {issuer: '%s', audience: countersign, %s}}
        """
            .formatted(ISSUER, keys));
    AuthSettings auth = SettingsFile.load(home).auth();
    return new Jwts(auth.jwt(), auth, clock);
  }

  private void publish(JWK... keys) throws IOException {
    Files.writeString(folder.resolve("keys.json"), new JWKSet(List.of(keys)).toString(false));
  }

  private static JWK newKey(String id) throws JOSEException {
    return new ECKeyGenerator(Curve.P_256).keyID(id).generate();
  }

  private static Payload payload(String claims) {
    Map<Object, Object> all =
        new HashMap<>(Map.of("iss", ISSUER, "aud", "countersign", "exp", START + 3600));
    all.putAll((Map<?, ?>) Json.read("{" + claims.replace('\'', '"') + "}", Map.class));
    return new Payload(Json.MAPPER.valueToTree(all).toString());
  }

  private static String signEd25519(KeyPair pair, String header) throws GeneralSecurityException {
    String input =
        Base64URL.encode("{" + header.replace('\'', '"') + "}") + "." + payload(BOT).toBase64URL();
    Signature signature = Signature.getInstance("Ed25519");
    signature.initSign(pair.getPrivate());
    signature.update(input.getBytes(UTF_8));
    return input + "." + Base64URL.encode(signature.sign());
  }

  private static String sign(JWK signer, String claims) throws JOSEException {
    JWSAlgorithm algorithm =
        Map.of("EC", JWSAlgorithm.ES256, "RSA", JWSAlgorithm.RS256)
            .getOrDefault(signer.getKeyType().getValue(), JWSAlgorithm.HS256);
    JWSObject token =
        new JWSObject(
            new JWSHeader.Builder(algorithm).keyID(signer.getKeyID()).build(), payload(claims));
    token.sign(new DefaultJWSSignerFactory().createJWSSigner(signer, algorithm));
    return token.serialize();
  }
}
