package dev.countersign.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.cli.Main;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.model.Hashes;
import dev.countersign.model.Json;
import dev.countersign.platform.settings.Home;
import dev.countersign.store.Login;
import dev.countersign.testing.TestServers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that work on a home folder and its database, with no service running. */
class OperatorCommandsTest {
  private static final String BOT =
      "agents: {bot: {role: $role, profile: controlled_dml, rules: [RULE]}}";
  private static final String RULE =
      "{name: r, when: {tables: [public.item], every_row: 'new.price > 0'}, then: approve}";
  private static final String TRIGGERS =
      "SELECT count(*) FROM pg_trigger WHERE tgname ~ '^countersign_'";

  private Rig rig;

  @BeforeEach
  void install() {
    rig =
        Rig.install(
            """
            CREATE TABLE item (id int PRIMARY KEY, price numeric);
            CREATE VIEW cheap AS SELECT * FROM item;
            CREATE TABLE sale (day int) PARTITION BY RANGE (day);
            CREATE TABLE sale_1 PARTITION OF sale DEFAULT;
            """,
            BOT.replace("RULE", RULE));
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void initWritesAPrivateHomeWithoutTheAdministratorsPassword(@TempDir Path folder)
      throws IOException {
    Path home = folder.resolve("new home");
    LocalDatabase empty = TestServers.newDatabase();
    String url = empty.adminUrl().replaceFirst("//postgres@", "//postgres:hunter2@");

    String script =
        rig.cli("--home", home.toString(), "init", "--database", url, "--print-sql").ok();

    Path password = home.resolve("secrets/executor.password");
    assertThat(home.resolve("countersign.yaml"))
        .content()
        .contains(empty.url())
        .doesNotContain("hunter2");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(password)))
        .isEqualTo("rw-------");
    assertThat(script).contains("SCRAM-SHA-256").doesNotContain(Files.readString(password).strip());
    assertThat(rig.cli("init", "--database", url + "_other").status()).isEqualTo(2);
  }

  @Test
  void aTokenIsShownOnceRotatedAndRevokedOnTheRecord() {
    JsonNode first =
        json(
            "token",
            "create",
            "--agent",
            "bot",
            "--tenant",
            "t",
            "--workspace",
            "w",
            "--read-workspaces",
            "a, b");
    String keyId = first.get("key_id").asText();
    JsonNode second = json("token", "rotate", keyId, "--grace", "0");

    assertThat(second.get("key_id").asText()).isEqualTo(keyId);
    assertThat(
            rig.query(
                "SELECT token_hash FROM countersign_state.credential_secret WHERE valid_until IS NULL OR valid_until > now()"))
        .isEqualTo(Hashes.sha256(second.get("token").asText()));
    rig.cli("token", "revoke", keyId).ok();
    assertThat(rig.cli("token", "list").ok())
        .containsPattern(keyId + " +agent +bot .* revoked +tenant t; workspace w; reads a,b");
    assertThat(rig.cli("token", "rotate", keyId).status()).isEqualTo(1);
    assertThat(actions()).endsWith("token_create", "token_rotate", "token_revoke");
    assertThat(rig.query("SELECT detail FROM countersign.admin_event"))
        .doesNotContain(
            first.get("token").asText(),
            first.get("signing_key").asText(),
            second.get("token").asText());
  }

  @Test
  void refusesANameThatCouldPassForAnother() {
    for (String name : List.of("rule:small", "Rule:x", "ana ", "an\u200ba", "")) {
      assertThat(rig.cli("token", "create", "--reviewer", name).status()).as(name).isEqualTo(2);
    }
    assertThat(rig.cli("token", "create", "--agent", "bto").err()).contains("It has bot.");
    assertThat(rig.cli("token", "create", "--agent", "bot", "--see-pii").status()).isEqualTo(2);
    assertThat(json("token", "create", "--reviewer", "ana").get("sign_in_link").asText())
        .startsWith(rig.url());
  }

  @Test
  void anAgentsFreezeOutlastsTheGeneralOne() {
    rig.cli("freeze", "--agent", "bot").ok();
    assertThat(json("freeze").get("frozen").asBoolean()).isTrue();

    assertThat(rig.cli("unfreeze").ok()).contains("nothing of bot commits");
    assertThat(rig.cli("unfreeze", "--agent", "bot").ok()).contains("Nothing is frozen");
    assertThat(rig.cli("freeze", "--agent", "bto").status()).isEqualTo(2);
    assertThat(actions()).endsWith("freeze", "freeze", "unfreeze", "unfreeze");
  }

  @Test
  void policyApplyRecordsOnlyAPolicyThatCanWork() {
    assertThat(rig.cli("policy", "apply").ok()).contains("unchanged, at version 1");
    assertThat(apply(RULE.replace("new.price", "new.cost")).err())
        .contains("the column cost, which does not exist in public.item");
    assertThat(apply(RULE.replace("public.item", "public.cheap")).err())
        .contains("public.cheap, a view");
    assertThat(apply("{name: r, when: {touches: [public.sale_1]}, then: deny}").err())
        .contains("those of public.sale");
    rig.writeSettings("agents: {bot: {role: newcomer}}");
    assertThat(rig.cli("policy", "apply").err()).contains("has no sandbox yet");

    assertThat(apply(RULE.replace("> 0", "> 1")).ok()).contains("Recorded policy version 2.");
  }

  @Test
  void policyApplyChecksNamedStatements() {
    rig.execute("GRANT SELECT (id), DELETE ON item TO $role");
    assertThat(applyNamed("SELECT id FROM itme").err())
        .contains("not applied", "named statement n of bot", "Did you mean item?");
    assertThat(applyNamed("SELECT di FROM item").err()).contains("not applied", "\"di\"");
    assertThat(applyNamed("SELEC 1").err()).contains("not applied", "syntax error");
    for (String refused : List.of("DELETE FROM item", "TABLE sale", "SELECT price FROM item")) {
      Rig.Output output = applyNamed(refused);
      output.ok();
      assertThat(output.err()).contains("Warning: The named statement n of bot");
    }
    assertThat(applyNamed("DELETE FROM item WHERE id = $1").err()).isEmpty();
  }

  @Test
  void aMereOwnerOfTablesSyncsAfterAMigration(@TempDir Path noHome) {
    String owner = rig.database().unique("owner");
    String url = rig.database().url().replace("//", "//" + owner + "@");
    rig.execute(
        "CREATE ROLE %1$s LOGIN; CREATE TABLE added (a int); ALTER TABLE added OWNER TO %1$s"
            .formatted(owner));

    Rig.Output check = rig.cli("sync", "--database", url, "--check");
    assertThat(check.status()).isEqualTo(1);
    assertThat(check.out()).contains("public.added is not watched");
    assertThat(rig.cli("sync", "--database", url, "--home", noHome.toString()).ok())
        .contains("Now watching public.added.");
    rig.cli("sync", "--database", url, "--check").ok();

    rig.execute("ALTER TABLE item RENAME price TO cost");
    Rig.Output stale = rig.cli("sync", "--database", url);
    assertThat(stale.status()).isEqualTo(1);
    assertThat(stale.out()).contains("names the column price");
  }

  @Test
  void uninstallKeepsTheRecordsUntilPurgedAndNeverTheUsersObjects() {
    String url = rig.database().adminUrl();
    String roles =
        "SELECT count(*) FROM pg_roles WHERE rolname ~ '^countersign_(svc_)?"
            + rig.database().name()
            + "_'";
    rig.execute("CREATE VIEW my_report AS SELECT action FROM countersign.admin_event");

    rig.cli("uninstall", "--database", url).ok();
    assertThat(rig.query(TRIGGERS) + " " + rig.query(roles)).isEqualTo("0 1");
    assertThat(actions()).endsWith("uninstall");

    rig.cli("init", "--database", url).ok();
    assertThat(rig.cli("uninstall", "--database", url, "--purge").err())
        .contains("Nothing was removed", "my_report");
    assertThat(rig.query(TRIGGERS)).isEqualTo("3");

    rig.execute("DROP VIEW my_report");
    rig.cli("uninstall", "--database", url, "--purge").ok();
    rig.cli("uninstall", "--database", url, "--purge").ok();
    assertThat(
            rig.query(roles)
                + " "
                + rig.query("SELECT count(*) FROM pg_namespace WHERE nspname ~ 'countersign'"))
        .isEqualTo("0 0");
    rig.execute("INSERT INTO item VALUES (1, 1); INSERT INTO sale VALUES (1)");
  }

  @Test
  void aPurgeTakesDownTheAgentsWallsButNotTheApplications() {
    String url = rig.database().adminUrl();
    String walls = "tenancy: {scope: SCOPE, tables: {public.item: {tenant_column: id}}}";
    rig.writeSettings(walls.replace("SCOPE", "everyone"));
    rig.cli("policy", "apply").ok();
    assertThat(rig.cli("sync", "--database", url).out()).contains("tenancy apply");
    rig.cli("tenancy", "apply", "--database", url).ok();
    assertThat(rig.cli("uninstall", "--database", url, "--purge").err())
        .contains("hold your application too, on public.item");

    rig.writeSettings(walls.replace("SCOPE", "agents"));
    rig.cli("tenancy", "apply", "--database", url).ok();
    rig.cli("uninstall", "--database", url, "--purge").ok();

    assertThat(
            rig.query(
                "SELECT relrowsecurity, (SELECT count(*) FROM pg_policy) FROM pg_class WHERE relname = 'item'"))
        .isEqualTo("f|0");
  }

  @Test
  void theAuditKeyIsRotatedWhereItIsAFileWhateverThePasswordsAre() throws IOException {
    Path secrets = rig.home().folder().resolve("secrets");
    Map<String, String> environment = new HashMap<>(rig.home().environment());
    for (Login login : Login.values()) {
      environment.put(
          "COUNTERSIGN_" + login.name() + "_PASSWORD_FILE",
          secrets.resolve(Home.passwordName(login)).toString());
    }
    assertThat(rotate(environment))
        .contains("The audit key is now", "executor.password comes from the environment")
        .doesNotContain("Restart");
    assertThat(actions()).endsWith("secrets_rotate");

    String publicKeys = "COUNTERSIGN_AUDIT_PUBLIC_KEYS_FILE";
    environment.put(publicKeys, secrets.resolve(AuditKeys.PUBLIC).toString());
    assertThat(rotate(environment)).contains("Nothing was rotated", "audit.public_keys comes from");
    environment.remove(publicKeys);
    Files.delete(secrets.resolve(AuditKeys.PRIVATE));
    assertThat(rotate(environment)).contains("Nothing was rotated", "not in this home folder");
    assertThat(AuditKeys.trusted(rig.home()).keys()).hasSize(2);
  }

  @Test
  void serveNamesABusyPort() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      Rig.Output output = rig.cli("serve", "--port", Integer.toString(taken.getLocalPort()));

      assertThat(output.status()).isEqualTo(2);
      assertThat(output.err()).contains("Cannot listen on", "http.port").hasLineCount(1);
    }
  }

  private Rig.Output apply(String rule) {
    rig.writeSettings(BOT.replace("RULE", rule));
    return rig.cli("policy", "apply");
  }

  private Rig.Output applyNamed(String sql) {
    rig.writeSettings("agents: {bot: {role: $role, named_statements: {n: '" + sql + "'}}}");
    return rig.cli("policy", "apply");
  }

  /** All that a rotation prints which leaves some secret as it was. */
  private String rotate(Map<String, String> environment) {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(printed, true, UTF_8);
    List<String> words = List.of("secrets", "rotate", "--database", rig.database().adminUrl());
    assertThat(Main.run(words, environment, InputStream.nullInputStream(), out, out)).isOne();
    return printed.toString(UTF_8);
  }

  private List<String> actions() {
    return rig.database().rows("SELECT action FROM countersign.admin_event ORDER BY record_id");
  }

  private JsonNode json(String... words) {
    String[] arguments =
        Stream.concat(Stream.of("--json"), Stream.of(words)).toArray(String[]::new);
    return Json.read(rig.cli(arguments).ok(), JsonNode.class);
  }
}
