package dev.countersign.platform.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.model.Failure;
import dev.countersign.model.Json;
import dev.countersign.model.Reason;
import dev.countersign.model.Secret;
import dev.countersign.model.policy.AgentLimits;
import dev.countersign.model.policy.AgentPolicy;
import dev.countersign.model.policy.Policy;
import dev.countersign.model.policy.Profile;
import dev.countersign.model.policy.Tenancy;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
  private static final String DATABASE = "database: {url: 'postgresql://db/shop'}\n";
  private static final String FULL =
      """
      database:
        url: jdbc:postgresql://db:5433/shop?sslmode=require
        time_zone: Europe/Paris
        unbound_columns: [audit.log.query_text]
      kafka: {bootstrap_servers: "a:1,b:2", partitions: 8.0, properties: {security.protocol: SSL, retries: 3}}
      http: {host: 0.0.0.0, port: "${PORT:-9000}", public_url: "https://review.example/"}
      admission: {pool_size: 4, refusals: {workspace_busy: {hint: Später}}}
      webhooks:
        - {url: "https://chat.example/hook", format: slack, secret: "${HOOK}", states: [committed]}
      auth:
        jwt: {issuer: i, audience: a, jwks_file: keys.json, claims: {tenant_id: org}}
        pii_groups: [privacy]
      tenancy:
        scope: everyone
        bypass: {setting: true}
        shared: public.plan
        tables:
          public."My Note": {tenant_column: tenant_id}
      agents:
        bot: &bot
          role: Bot
          profile: admin
          include_stats: false
          limits: {max_rows: 10_000, max_plan_total_cost: 1e6, statement_timeout: 1m30s}
          rules:
            - name: small
              when: {tables: [public.refund], operations: [INSERT], every_row: "new.amount <= 50"}
              then: approve
              budget: {sum: new.amount, max: 500.000000000000000001, per: 1h}
        twin:
          <<: *bot
          role: twin
      """;

  @TempDir Path folder;
  private final Map<String, String> environment = new HashMap<>(Map.of("HOOK", "s3cret"));

  @Test
  void fillsInTheDefaults() throws IOException {
    Settings settings = load(DATABASE + "agents: {bot: {role: bot}}");
    AgentPolicy bot = settings.policy().agents().get("bot");

    assertThat(settings.http().localUrl()).isEqualTo("http://127.0.0.1:8420");
    assertThat(settings.kafka().servers()).isEqualTo("127.0.0.1:8421");
    assertThat(settings.admission()).isEqualTo(AdmissionSettings.DEFAULTS);
    assertThat(settings.auth())
        .isEqualTo(new AuthSettings(null, null, null, Set.of(), Set.of(), Set.of()));
    assertThat(settings.policy().tenancy()).isEqualTo(Tenancy.NONE);
    assertThat(bot.profile()).isEqualTo(Profile.CATALOG_VISIBLE);
    assertThat(bot.allowedSchemas()).containsExactly("public");
    assertThat(bot.limits()).isEqualTo(AgentLimits.DEFAULTS);
    assertThat(bot.expiresAfter()).isEqualTo(Duration.ofHours(24));
    assertThat(bot.allowDdl() || bot.includeComments() || bot.includeStats()).isFalse();
  }

  @Test
  void readsEverySectionAndThePolicySurvivesJson() throws IOException {
    Settings settings = load(FULL);
    AgentPolicy twin = settings.policy().agents().get("twin");

    assertThat(settings.http().port()).isEqualTo(9000);
    assertThat(settings.kafka().properties())
        .isEqualTo(Map.of("security.protocol", "SSL", "retries", "3"));
    assertThat(settings.admission().overload(Reason.WORKSPACE_BUSY, "").hint()).isEqualTo("Später");
    assertThat(settings.webhooks().get(0).secret()).isEqualTo(new Secret("s3cret"));
    assertThat(settings.auth().jwt().jwksFile()).isEqualTo(folder.resolve("keys.json"));
    assertThat(settings.policy().tenancy().tables().get(0).name().name()).isEqualTo("My Note");
    assertThat(settings.policy().tenancy().shared())
        .map(Object::toString)
        .containsExactly("public.plan");
    assertThat(twin.role()).isEqualTo("twin");
    assertThat(twin.allowDdl() && twin.includeComments() && !twin.includeStats()).isTrue();
    assertThat(twin.limits().statementTimeout()).isEqualTo(Duration.ofSeconds(90));
    assertThat(twin.rules().get(0).budget().max())
        .isEqualTo(new BigDecimal("500.000000000000000001"));
    assertThat(Json.read(Json.write(settings.policy()), Policy.class)).isEqualTo(settings.policy());
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsTheFileHoweverItWasSaved(String encoding) throws IOException {
    Settings plain = load(FULL);

    for (String text : new String[] {FULL, FULL.replace("\n", "\r\n"), FULL.replace('\n', '\r')}) {
      assertThat(load(("\uFEFF" + text).getBytes(Charset.forName(encoding)))).isEqualTo(plain);
    }
  }

  @Test
  void readsJsonWithTabsAndEscapes() throws IOException {
    Settings settings =
        load(
            "{\n\t\"database\":{\"url\":\"postgresql:\\/\\/db\\/shop\"},\n\t\"agents\":{\"b\\ud83d\\ude00\":{\"role\":\"r\"}}}");

    assertThat(settings.database().database()).isEqualTo("shop");
    assertThat(settings.policy().agents()).containsOnlyKeys("b😀");
  }

  @Test
  void aVariableIsOnlyEverAValue() throws IOException {
    String hostile = "x\", profile: admin, y: \"\n${HOOK} \\ $1";
    environment.put("ROLE", hostile);
    AgentPolicy bot =
        load(DATABASE
                + "agents: {bot: {role: \"${ROLE}\", named_statements: {a: 'SELECT $1, $${HOOK}'}}}")
            .policy()
            .agents()
            .get("bot");

    assertThat(bot.role()).isEqualTo(hostile);
    assertThat(bot.profile()).isEqualTo(Profile.CATALOG_VISIBLE);
    assertThat(bot.namedStatements()).containsEntry("a", "SELECT $1, ${HOOK}");
  }

  @Test
  void aVariableThatGivesNothingNeverWidensAList() throws IOException {
    Settings settings =
        load(
            DATABASE
                + "agents: {a: {role: r, allowed_schemas: '${NONE:-}'}, b: {role: r, allowed_schemas: }}");

    assertThat(settings.policy().agents().get("a").allowedSchemas()).isEmpty();
    assertThat(settings.policy().agents().get("b").allowedSchemas()).containsExactly("public");
  }

  @Test
  void aProcessNeedsOnlyItsOwnSecrets() throws IOException {
    load(FULL);
    Home without = new Home(folder, Map.of());
    Home byFile =
        new Home(
            folder,
            Map.of("HOOK_FILE", Files.writeString(folder.resolve("hook"), "filed\n").toString()));

    assertThat(SettingsFile.load(without, Set.of(SettingsFile.Part.KAFKA)).webhooks()).isEmpty();
    assertThatThrownBy(() -> SettingsFile.load(without))
        .hasMessageContaining("line 9: webhooks[1].secret: the variable HOOK is not set");
    assertThat(SettingsFile.load(byFile).webhooks().get(0).secret()).isEqualTo(new Secret("filed"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ;; ",
      quoteCharacter = '`',
      textBlock =
          """
          agents:|  bot:|    role: r|    denied_relation: [a.b] ;; line 5: agents.bot.denied_relation: unknown key. Did you mean denied_relations?
          http: {port: 1}|http: {port: 2} ;; line 3: http: this key is already set on line 2
          http:|→port: 1 ;; line 3: it is indented with a tab
          http:|  port:8420 ;; line 2: http: this must be a section
          http: {port: ${PORT}} ;; a variable needs quotes
          http: {port: 70000} ;; from 1 to 65535
          http: {port: 8421} ;; embedded broker's port
          http: {host: 'localhost:80'} ;; without a port
          http:|  port:\u00a08420 ;; non-breaking space
          http:\u00a0|  port: 1 ;; non-breaking space
          http: {|  // the port|  "port": 1} ;; Start it with #
          http: {port: 8.420} ;; must be a whole number
          http: [1 ;; not valid YAML
          ---|http: {} ;; line 2: a second YAML document
          admission: {pool_size: 2} ;; one workspace hold every connection
          admission: {pool_timeout: 10} ;; with a unit
          auth: {jwt: {issuer: i, audience: a}} ;; exactly one of jwks_file and jwks_url
          auth:|  jwt: {issuer: i, audience: a, jwks_file: k,|    claims: {reviewer: email}} ;; line 4: auth.jwt.claims.reviewer: this would make a reviewer of every JWT
          auth: {oidc: {issuer: 'https://i', client_id: c, client_secret: s}} ;; auth.oidc.reviewer_groups: name at least one
          auth: {gateway: {secret: }} ;; auth.gateway.secret: this is required
          agent: {} ;; line 2: agent: unknown key. Did you mean agents?
          tenancy: {shared: [a.b], tables: {a.b: {tenant_column: t}}} ;; tenancy.shared: a.b is in tenancy.tables too
          agents: [bot] ;; agents: this must be a section
          agents:|  bot: ;; line 3: agents.bot.role: this is required
          agents: {'rule:x': {role: r}} ;; agents.rule:x: an agent's name
          agents: {bot: {rol: r}} ;; Did you mean role?
          agents: {bot: {role: [r]}} ;; agents.bot.role: this must be a single value
          agents:|  bot:|    role: r|    allowed_schemas:|    - a|    - ;; line 7: agents.bot.allowed_schemas[2]: this is required
          agents: &a {bot: {role: r, rules: [*a]}} ;; Check its aliases
          agents: &a {<<: *a} ;; << must name another section
          tenancy:|  tables:|    a.b: {tenant_column: t}|    A.B: {tenant_column: t} ;; line 5: tenancy.tables.A.B: this table is listed twice
          agents:|  bot:|    role: r|    rules:|    - {name: a, then: deny}|    - name: b|      then: deny|      when:|        every_row: new. ;; line 10: agents.bot.rules[2].when.every_row:
          agents: {bot: {profile: admin}} ;; agents.bot.role: this is required
          agents: {bot: {role: r, profile: dml}} ;; must be one of catalog_none
          agents: {bot: {role: r, denied_relations: [staff]}} ;; must be a schema and a name
          agents: {bot: {role: r, rules: [{name: a, then: approve, when: {tables: }}]}} ;; when.tables: this is empty
          agents: {bot: {role: r, rules: [{name: a, then: approve, when: {tables: []}}]}} ;; when.tables: this is empty
          agents: {bot: {role: r, rules: [{name: a, then: approve, when: }]}} ;; when: this is empty
          agents: {bot: {role: r, rules: [{name: a, then: approve, when: {every_row: '${NONE:-}'}}]}} ;; every_row: this is empty
          agents: {bot: {role: r, rules: [{name: a, then: deny}, {name: a, then: deny}]}} ;; another rule of this agent is named a
          agents: {bot: {role: r, rules: [{name: a, then: approve, approvals: 2}]}} ;; need
          agents: {bot: {role: r, rules: [{name: a, then: approve, budget: {max: 5, per: 1h}}]}} ;; sum with max
          agents:|  bot:|    role: r|    rules:|    - name: a|      then: approve|      when:|        every_row: ! new.paid ;; line 9: YAML reads a leading !
          agents:|  bot:|    role: r|    rules:|    - name: a|      then: approve|      when:|        every_row: !new.paid && new.a ;; line 9: YAML reads a leading !
          """)
  void namesTheLineAndTheCause(String lines, String message) {
    assertThatThrownBy(() -> load(DATABASE + lines.replace('|', '\n').replace('→', '\t')))
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.USAGE))
        .hasMessageContaining(message);
  }

  @Test
  void refusesAPasswordAndALegacyEncodingWithoutRepeatingThem() {
    assertThatThrownBy(() -> load("database: {url: 'postgresql://me:hunter2@db/shop'}"))
        .hasMessageContaining("leave the password out")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> load(FULL.getBytes(ISO_8859_1)))
        .hasMessageContaining("line 7: this is not UTF-8 text");
    for (String unmarked : List.of("UTF-16LE", "UTF-16BE", "UTF-32LE")) {
      assertThatThrownBy(() -> load(DATABASE.getBytes(Charset.forName(unmarked))))
          .hasMessageContaining("line 1: this is not UTF-8 text");
    }
  }

  @Test
  void aDamagedFileLoadsOrIsAUsageFailure() throws IOException {
    Random random = new Random(7);
    int refused = 0;
    for (int round = 0; round < 600; round++) {
      int at = random.nextInt(FULL.length() - 12);
      String noise =
          ":-{}[]\"'\n\t #&*!|>%@?,\\$\u0001".substring(random.nextInt(23)).substring(0, 1);
      try {
        load(FULL.substring(0, at) + noise + FULL.substring(at + random.nextInt(12)));
      } catch (Failure failure) {
        assertThat(failure.kind()).isEqualTo(Failure.Kind.USAGE);
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(400);
  }

  private Settings load(String text) throws IOException {
    return load(text.getBytes(UTF_8));
  }

  private Settings load(byte[] bytes) throws IOException {
    Home home = new Home(folder, environment);
    Files.write(home.settingsFile(), bytes);
    return SettingsFile.load(home);
  }
}
