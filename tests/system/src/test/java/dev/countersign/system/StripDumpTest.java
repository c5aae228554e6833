package dev.countersign.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.countersign.admin.dump.DumpFilter;
import dev.countersign.embedded.LocalPostgres;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Real dumps from before and after init, with the options that teams use. */
class StripDumpTest {
  private static final String SCHEMA =
      """
      CREATE TABLE "Größe's" (id int PRIMARY KEY, tenant text, countersign_note text DEFAULT '$x$');
      CREATE TABLE event (at date, tenant text) PARTITION BY RANGE (at);
      CREATE TABLE event_2027 PARTITION OF event FOR VALUES FROM ('2027-01-01') TO ('2028-01-01');
      CREATE TABLE guarded (id int, tenant text);
      ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON guarded USING (true);
      CREATE SCHEMA countersigned;
      CREATE TABLE countersigned.a (at date) PARTITION BY RANGE (at);
      CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $body$
      --
      -- Name: countersign; Type: SCHEMA; Schema: -; Owner: -
      --
      BEGIN RETURN NEW; END $body$;
      CREATE TRIGGER countersign_mine BEFORE INSERT ON guarded FOR EACH ROW EXECUTE FUNCTION stamp();
      CREATE PUBLICATION countersign_lake FOR TABLE guarded;
      GRANT ALL ON ALL TABLES IN SCHEMA public TO $role;
      INSERT INTO guarded VALUES (1, 'it''s');
      """;
  private static final String POLICY =
      """
      agents: {bot: {role: $role, profile: controlled_dml}}
      tenancy:
        tables:
          public."Größe's": {tenant_column: tenant}
          public.guarded: {tenant_column: tenant}
          public.event: {tenant_column: tenant}
      """;

  @Test
  void aDumpIsByteForByteWhatItWasBeforeInit() throws IOException, InterruptedException {
    try (LocalPostgres server = LocalPostgres.throwaway().start();
        Rig rig = new Rig(server.newDatabase(), "unused:9092", SCHEMA, POLICY)) {
      Map<String, String> before = new LinkedHashMap<>();
      for (String options :
          List.of(
              "-s",
              "-s --no-privileges --no-owner",
              "-s -n public",
              "-s --clean --if-exists",
              "-s --quote-all-identifiers -E LATIN1",
              "--no-owner")) {
        before.put(options, dump(server, rig, options));
      }
      rig.cli("init", "--database", rig.database().adminUrl()).ok();
      rig.cli("tenancy", "apply", "--database", rig.database().adminUrl()).ok();

      for (String options : before.keySet()) {
        String after = dump(server, rig, options);
        assertThat(after).contains("capture");
        assertThat(strip(after)).as(options).isEqualTo(before.get(options));
        assertThat(strip(before.get(options))).as(options).isEqualTo(before.get(options));
      }
      String after = dump(server, rig, "-s");
      assertThat(strip(after.replace("\n", "\r\n")))
          .isEqualTo(before.get("-s").replace("\n", "\r\n"));
      for (byte[] other :
          List.of(
              after.getBytes(UTF_16), dump(server, rig, "-Fc").getBytes(ISO_8859_1), new byte[0])) {
        assertThatThrownBy(() -> DumpFilter.strip(other)).hasMessageContaining("not a plain dump");
      }
    }
  }

  private static String strip(String dump) {
    return new String(DumpFilter.strip(dump.getBytes(ISO_8859_1)), ISO_8859_1);
  }

  /** Without the lines on which pg_dump puts a random key. */
  private static String dump(LocalPostgres server, Rig rig, String options)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(server.bin().resolve("pg_dump").toString()));
    command.addAll(List.of(options.split(" ")));
    command.add(rig.database().adminUrl());
    Process dump = new ProcessBuilder(command).start();
    String text = new String(dump.getInputStream().readAllBytes(), ISO_8859_1);
    assertThat(dump.waitFor()).isZero();
    return text.replaceAll("(?m)^(\\\\(un)?restrict) .*", "$1");
  }
}
