package dev.countersign.reviewer.masking;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.countersign.model.Json;
import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.identity.Agent;
import dev.countersign.model.proposal.Proposal;
import dev.countersign.model.proposal.Statement;
import dev.countersign.model.proposal.Submission;
import dev.countersign.model.proposal.UndoOptions;
import dev.countersign.model.text.PersonalKind;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** No annotated value is left anywhere in a masked proposal, and ordinary text is. */
class MaskingPropertyTest {
  private static final QualifiedName PERSON = QualifiedName.parse("public.person");
  private static final QualifiedName TICKET = QualifiedName.parse("public.ticket");

  /** One annotated column of the table person. */
  private record OneColumn(String column, String type) implements PersonalColumns {
    @Override
    public Set<String> columns(QualifiedName table, List<String> columns) {
      return table.equals(PERSON) && columns.contains(column) ? Set.of(column) : Set.of();
    }

    @Override
    public boolean isExempt(QualifiedName table, String name) {
      return name.equals("queue");
    }

    @Override
    public boolean isColumnName(String name) {
      return column.equalsIgnoreCase(name);
    }

    @Override
    public boolean isTableName(String name) {
      return name.equalsIgnoreCase("person");
    }

    @Override
    public boolean isOpaqueName(String name) {
      return false;
    }

    @Override
    public Set<PersonalKind> kinds() {
      return PersonalKind.heldIn(column, type);
    }
  }

  /** A column, and the form of its values: # is a digit, ? a small letter and ! a capital. */
  enum Sample {
    EMAIL("contact_email", "text", "???.????##@?????.example"),
    UNEXPLAINED("reach", "text", "?????+#@????.example"),
    PHONE("mobilePhone", "text", "+44 ## #### ####"),
    LOCAL_PHONE("tel", "text", "(0##) ###-####"),
    SSN("ssn", "text", "###-##-####"),
    PASSPORT("passport_no", "text", "!!#######"),
    IP("last_seen_from", "inet", "1#.1##.#.1#"),
    BIRTHDAY("born", "date", "19##-0#-1#"),
    STREET("street", "text", "1# !???? !???"),
    NAME("full_name", "text", "!???? !??????");

    private final String column;
    private final String type;
    private final String form;

    Sample(String column, String type, String form) {
      this.column = column;
      this.type = type;
      this.form = form;
    }

    PersonalColumns annotated() {
      return new OneColumn(column, type);
    }

    String value(Random random) {
      StringBuilder value = new StringBuilder();
      for (char c : form.toCharArray()) {
        value.appendCodePoint(
            switch (c) {
              case '#' -> '0' + random.nextInt(10);
              case '?' -> 'a' + random.nextInt(26);
              case '!' -> 'A' + random.nextInt(26);
              default -> c;
            });
      }
      return value.toString();
    }
  }

  @Property(tries = 300, seed = "15")
  void aValueOfAnUntouchedRowIsMaskedByItsKind(@ForAll Sample sample, @ForAll long seed) {
    String value = sample.value(new Random(seed));
    String sql =
        "UPDATE ticket /* %s */ SET state = 'closed' WHERE a = '%s' OR b = $$%s$$ OR c = $1 OR d = $2 -- for %s"
            .formatted(value, value, value, value);
    Proposal proposal =
        proposal(sql, "As asked by " + value + ", close it.", value, List.of(value));

    String shown = masked(sample.annotated(), proposal, insert(TICKET, "state", "closed"));

    assertThat(shown).doesNotContain(value).contains("'closed'", "As asked by", "close it.");
  }

  @Property(tries = 300, seed = "15")
  void aValueOfTheEffectIsMaskedWhateverItsFormAndCase(
      @ForAll @AlphaChars @StringLength(min = 2, max = 12) String word, @ForAll boolean inJson) {
    String value = "zq" + word;
    String cell = inJson ? Json.write(Map.of("first", value, "second", "other")) : value;
    String upper = value.toUpperCase(Locale.ROOT);
    Proposal proposal = proposal("SELECT f($1) AS \"" + upper + "\" -- " + upper, upper, value);

    String shown =
        masked(
            new OneColumn("secret", "text"),
            proposal,
            insert(PERSON, "secret", cell),
            insert(TICKET, "body", "about " + upper));

    assertThat(shown).doesNotContainIgnoringCase(value);
  }

  @Test
  void aShortValueOfTheEffectIsMaskedInProse() {
    Proposal proposal = proposal("SELECT f()", "She is 47 now.");

    assertThat(masked(new OneColumn("age", "integer"), proposal, insert(PERSON, "age", "47")))
        .contains("She is ‹masked› now.");
  }

  @Test
  void anotherColumnLosesOnlyWhatIsUnmistakable() {
    RowMasker rows = new RowMasker(new OneColumn("notes", "text"), List.of());

    assertThat(rows.mask(insert(TICKET, "body", "Write to a.b@shop.example.")).row().get("body"))
        .isEqualTo("Write to ‹masked›.");
    assertThat(rows.mask(insert(TICKET, "to", "a.b@shop.example")).row().get("to"))
        .isEqualTo(Row.MASKED);
    assertThat(rows.mask(insert(TICKET, "queue", "help@shop.example")).row().get("queue"))
        .isEqualTo("help@shop.example");
    for (String value :
        List.of(
            "Rye Loaf",
            "4611686018427387900",
            "2026-03-01 09:00:00.123456+00",
            "12345678-1234-1234-1234-123456789012",
            "3 @ 4.50",
            "1.5e+10000000")) {
      Change change = insert(TICKET, "body", value);
      assertThat(rows.mask(change)).as(value).isEqualTo(change);
    }
  }

  @Test
  void onlyTheAnnotatedKindsAreMasked() {
    String intent = "Refund 12345.50 to Maria Lopez on 2026-03-01, order 12345678";

    assertThat(masked(Sample.EMAIL.annotated(), proposal("SELECT f()", intent))).contains(intent);
    assertThat(masked(Sample.NAME.annotated(), proposal("SELECT f()", intent)))
        .contains("to ‹masked› on 2026-03-01, order 12345678");
  }

  @Test
  @Timeout(60)
  void aVeryLongTextIsSearchedWithoutBacktracking() {
    for (String unit : List.of("a", "1", "a.", "1 ", "Aa ", "a@", "\\", "f:", "a@b-", "Aa-")) {
      String text = unit.repeat(300_000);
      assertThat(new Spans(text).add(Set.of(PersonalKind.values()), PersonalKind::likely).masked())
          .isNotEmpty();
    }
  }

  private static String masked(PersonalColumns annotated, Proposal proposal, Change... changes) {
    RowMasker rows = new RowMasker(annotated, List.of(changes));
    List<Change> masked = Stream.of(changes).map(rows::mask).toList();
    Submission shown = new ProposalMasker(annotated, rows, proposal, masked).mask().submission();
    return Json.write(List.of(shown.statements(), shown.intent(), masked));
  }

  private static Proposal proposal(String sql, String intent, Object... params) {
    List<JsonNode> values = Stream.of(params).<JsonNode>map(Json.MAPPER::valueToTree).toList();
    return Proposal.received(
        new Submission(
            new UUID(0, 0),
            Instant.EPOCH,
            Agent.named("bot"),
            List.of(new Statement(sql, values, null, null)),
            intent,
            null,
            List.of(),
            null,
            UndoOptions.DEFAULT,
            null));
  }

  private static Change insert(QualifiedName table, String column, String value) {
    Row row = Row.of(Map.of(column, value));
    return new Change(
        table,
        Operation.INSERT,
        null,
        null,
        row,
        row.columns(),
        List.of(),
        false,
        false,
        List.of());
  }
}
