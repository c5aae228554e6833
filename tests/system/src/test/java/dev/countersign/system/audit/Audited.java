package dev.countersign.system.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.chain.AuditKeys;
import dev.countersign.audit.chain.Event;
import dev.countersign.audit.log.AuditTopic;
import dev.countersign.audit.log.Ranges;
import dev.countersign.auditor.stream.Auditor;
import dev.countersign.embedded.LocalDatabase;
import dev.countersign.model.Json;
import dev.countersign.platform.Health;
import dev.countersign.store.DatabaseUrl;
import dev.countersign.store.Login;
import dev.countersign.store.RecordType;
import dev.countersign.system.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.awaitility.core.ThrowingRunnable;

/** What the audit tests ask of a rig. */
record Audited(Rig rig) {
  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(100))
        .untilAsserted(assertion);
  }

  /** An auditor apart from the rig's services, so that it can be stopped by itself. */
  Auditor newAuditor() {
    return newAuditor(rig.home().url(rig.settings(), Login.AUDITOR));
  }

  Auditor newAuditor(DatabaseUrl login) {
    return new Auditor(() -> login, rig.settings(), rig.home(), new Health());
  }

  Auditor startAuditor() {
    Auditor auditor = newAuditor();
    auditor.start().join();
    return auditor;
  }

  AuditTopic topic() {
    return new AuditTopic(rig.settings().kafka());
  }

  List<Event> events() {
    List<Event> events = new ArrayList<>();
    topic().read(AuditKeys.trusted(rig.home()), events::add, flaw -> {});
    return events;
  }

  List<Long> recordIds() {
    return rig
        .database()
        .rows(
            Arrays.stream(RecordType.values())
                .map(
                    type ->
                        "SELECT record_id FROM "
                            + (type == RecordType.ROW_CHANGE
                                ? "countersign.every_row_change"
                                : type.table()))
                .collect(Collectors.joining(" UNION ALL ")))
        .stream()
        .map(Long::valueOf)
        .toList();
  }

  void awaitEachRecordOnce() {
    eventually(
        () ->
            assertThat(events().stream().map(Event::recordId).sorted().toList())
                .isEqualTo(recordIds().stream().sorted().toList()));
  }

  /** Waits until the position in the database has every record. */
  void awaitPosition() {
    List<Long> ids = recordIds();
    eventually(
        () -> {
          Ranges logged =
              Ranges.parse(
                  rig.query(
                      "SELECT coalesce((SELECT logged::text FROM countersign_state.audit_position), '')"));
          assertThat(ids).allMatch(logged::contains);
        });
  }

  List<String> auditorActions() {
    return rig.database()
        .rows(
            "SELECT action FROM countersign.admin_event WHERE actor = 'auditor' ORDER BY record_id");
  }

  JsonNode json(int status, String... arguments) {
    List<String> words = new ArrayList<>(List.of(arguments));
    words.add("--json");
    Rig.Output output = rig.cli(words.toArray(String[]::new));
    assertThat(output.status()).as(output.err() + output.out()).isEqualTo(status);
    return Json.read(output.out(), JsonNode.class);
  }

  /** Keeps a command's output in a file, and returns its path. */
  String save(String... arguments) {
    try {
      return Files.writeString(
              Files.createTempFile(rig.home().folder(), "saved", ""), rig.cli(arguments).ok())
          .toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every row of the user's tables, in text form. */
  static List<String> contents(LocalDatabase database) {
    return database.rows(
        database.query(
                "SELECT string_agg(format('SELECT %L || t::text FROM ONLY %s t', relname, oid::regclass), ' UNION ALL ')"
                    + " FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'")
            + " ORDER BY 1");
  }
}
