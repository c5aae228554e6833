package dev.countersign.audit.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.audit.log.RemovalNotice;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.store.RecordType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class DataSubjectTest {
  private static final QualifiedName CUSTOMER = QualifiedName.parse("public.customer");
  private static final QualifiedName ORDERS = QualifiedName.parse("public.orders");
  private static final QualifiedName LINE = QualifiedName.parse("public.line");
  private static final QualifiedName HISTORY = QualifiedName.parse("public.history");

  @Property(seed = "3", tries = 100)
  void exactlyOneCustomersRowsAreFoundInAnyOrderOfTheRecords(@ForAll long seed) {
    Random random = new Random(seed);
    Map<Change, Integer> owners = new LinkedHashMap<>();
    for (int id = 1; id <= 12; id++) {
      owners.put(customer(id, random.nextBoolean() ? "Paris" : "Oslo"), id);
      int owner = 1 + random.nextInt(12);
      owners.put(insert(ORDERS, false, "id", "" + id, "customer_id", "" + owner), owner);
      owners.put(insert(LINE, false, "id", "" + id, "order_id", "" + id), owner);
    }
    List<Change> changes = new ArrayList<>(owners.keySet());
    Collections.shuffle(changes, random);
    DataSubject person =
        learn(changes, random.nextBoolean() ? row("id", "1") : row("email", "C1@Example.com"));
    assertThat(person.rowsNamed()).isOne();
    owners.forEach(
        (change, owner) ->
            assertThat(person.isIn("p", change)).as("%s", change).isEqualTo(owner == 1));
  }

  @Test
  void aValueThatTellsPeopleApartIsFoundAnywhereAndAnyOtherOnlyNearby() {
    DataSubject person =
        learn(
            IntStream.rangeClosed(1, 4).mapToObj(id -> customer(id, "Paris")).toList(),
            row("id", "1"));
    assertThat(person.isIn("other", "Asked for by C1@EXAMPLE.COM.")).isTrue();
    for (String text : List.of("city = 'Paris'", "born 1990-04-01", "for Customer 1")) {
      assertThat(person.isIn("p", text)).as(text).isTrue();
      assertThat(person.isIn("other", text)).as(text).isFalse();
    }
    assertThat(person.isIn("p", "c11@example.com, Customer 11, WHERE id = 1")).isFalse();
    assertThat(
            person.isIn(
                "other",
                insert(HISTORY, false, "id", "1", "old", "{\"email\": \"c1@example.com\"}")))
        .isTrue();
    assertThat(person.isIn("p", insert(HISTORY, true, "id", "1", "old", "(1,\"Customer 1\")")))
        .isTrue();
    assertThat(person.isIn("other", insert(HISTORY, true, "id", "1", "old", "Paris"))).isFalse();
  }

  @Test
  void aRowIsFollowedThroughAChangeOfItsKeyAndTwoRowsWithOneValueAreCounted() {
    Change moved =
        new Change(
            CUSTOMER,
            Operation.UPDATE,
            row("id", "1"),
            row("id", "1"),
            row("id", "7"),
            List.of("id"),
            List.of(),
            false,
            false,
            List.of());
    List<Change> changes = List.of(customer(1, "Oslo"), moved, customer(2, "Oslo"));
    assertThat(learn(changes, row("id", "7")).isIn("p", customer(1, "Oslo"))).isTrue();
    assertThat(learn(changes, row("id", "7")).isIn("p", customer(2, "Oslo"))).isFalse();
    assertThat(learn(changes, row("city", "oslo")).rowsNamed()).isEqualTo(2);
  }

  @Test
  void onlyThePartsThatHoldAValueAreNamedAndNoneOfThemIsKept() {
    DataSubject person = learn(List.of(customer(1, "Oslo")), row("id", "1"));
    JsonNode proposal =
        Json.read(
            """
            {"id": "other", "agent": "bot", "intent": "Tidy up", "idempotency_key": "c1@example.com",
             "statements": [{"sql": "SELECT 1", "params": []}, {"sql": "SELECT $1", "params": [{"to": ["c1@example.com"]}]}]}
            """,
            JsonNode.class);
    RemovalNotice.ErasedRecord found =
        RecordParts.find(person, RecordType.PROPOSAL, 1L, proposal).orElseThrow();
    assertThat(found.parts())
        .isEqualTo(Map.of("statements", List.of("1"), "idempotency_key", List.of()));
    assertThat(found.kept()).hasToString("{\"id\":\"other\",\"agent\":\"bot\"}");
    assertThat(RecordParts.spoils(found)).contains("other");
  }

  private static DataSubject learn(List<Change> changes, Row named) {
    SubjectTables tables =
        new SubjectTables(
            Stream.of(CUSTOMER, ORDERS, LINE)
                .map(
                    name ->
                        new SubjectTables.Table(
                            name, Set.of(name), Set.of("email", "city", "born")::contains))
                .toList(),
            List.of(
                new SubjectTables.Cascade(CUSTOMER, List.of("id"), ORDERS, List.of("customer_id")),
                new SubjectTables.Cascade(ORDERS, List.of("id"), LINE, List.of("order_id"))));
    DataSubject person = new DataSubject(tables, named, List.of());
    for (int pass = 0; pass < 4; pass++) {
      changes.forEach(change -> person.learn("p", change));
    }
    person.settle();
    return person;
  }

  private static Change customer(int id, String city) {
    return insert(
        CUSTOMER,
        false,
        "id",
        "" + id,
        "name",
        "Customer " + id,
        "email",
        "c" + id + "@example.com",
        "city",
        city,
        "born",
        "1990-04-0" + id);
  }

  private static Change insert(QualifiedName table, boolean byTrigger, String... cells) {
    Row row = row(cells);
    return new Change(
        table,
        Operation.INSERT,
        row.project(List.of("id")),
        null,
        row,
        row.columns(),
        List.of(),
        byTrigger,
        byTrigger,
        List.of());
  }

  private static Row row(String... cells) {
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < cells.length; i += 2) {
      values.put(cells[i], cells[i + 1]);
    }
    return Row.of(values);
  }
}
