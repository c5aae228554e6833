package dev.countersign.guard.errors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.guard.analysis.Guard;
import dev.countersign.guard.analysis.Purpose;
import dev.countersign.guard.catalog.AgentView;
import dev.countersign.guard.catalog.SampleCatalog;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The messages here are in the forms that a server with German or French messages gives. */
class ErrorTextTest {
  private static final AgentView VIEW =
      new SampleCatalog()
          .personal("customer", "email")
          .trigger("customer", "vet", "BEGIN RAISE 'Address % is taken', NEW.email; END")
          .trigger("note", "vet_note", "BEGIN RAISE $$Note % is long$$, NEW.id; END")
          .trigger(
              "orders", "relay", "DECLARE m text; BEGIN RAISE '%', m USING ERRCODE = '22023'; END")
          .view();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          42501 |                  | keine Berechtigung für Tabelle payroll
          42501 | PL/pgSQL vet_note() | droit refusé pour la table payroll
          42703 | PL/pgSQL vet_note() | Spalte »salary« von Relation »payroll« existiert nicht
          42P01 | PL/pgSQL vet_note() | la relation « payroll » n'existe pas
          42P17 |                  | unendliche Rekursion entdeckt in Policys für Relation »payroll«
          2200H |                  | nextval: Maximalwert von Sequenz »payroll_id_seq« erreicht (2)
          55000 |                  | materialisierte Sicht »payroll« wurde noch nicht befüllt
          55P03 |                  | konnte Sperre für Relation »payroll« nicht setzen
          22023 | PL/pgSQL relay() | payroll is closed
          42704 |                  | Textsuchekonfiguration »payroll.x« existiert nicht
          """)
  void noHiddenNameShowsInAnyLanguage(String sqlstate, String context, String message) {
    assertThat(Json.write(explain("INSERT INTO note VALUES (1)", sqlstate, context, message)))
        .doesNotContain("payroll", "salary");
  }

  @Test
  void aFaultInTheStatementItselfKeepsItsMessage() {
    String message = "Spalte »id« hat Typ integer, aber der Ausdruck hat Typ date";
    assertThat(explain("INSERT INTO note VALUES (1)", "42804", null, message).message())
        .isEqualTo(message);
  }

  @Test
  void aConstraintIsNamedFromTheErrorsFieldsIfItsTableIsVisible() {
    assertThat(violation("note").message())
        .isEqualTo("The change violates the unique constraint \"note_pkey\" of table \"note\"");
    assertThat(violation("payroll").message()).contains("withheld").doesNotContain("payroll");
  }

  @Test
  void aTriggerThatIsHandedAMaskedValueShowsNoValue() {
    String insert = "INSERT INTO customer VALUES (1)";
    assertThat(explain(insert, "P0001", "vet()", "Address a@b.example is taken").message())
        .isEqualTo("Address ... is taken");
    assertThat(explain(insert, "22P02", "vet()", "ungültige Eingabe: »a@b.example«").message())
        .contains("withheld");
    assertThat(explain(insert, "22P02", null, "ungültige Eingabe: »x«").message()).contains("»x«");
    assertThat(
            explain("INSERT INTO note VALUES (1)", "P0001", "vet_note()", "Note 1 is long")
                .message())
        .isEqualTo("Note 1 is long");
  }

  private static Problem violation(String table) {
    return ErrorExplainer.explain(
        new DatabaseError(
            "23505",
            "doppelter Schlüsselwert",
            "public",
            table,
            null,
            table + "_pkey",
            null,
            null,
            false),
        null,
        VIEW);
  }

  private static Problem explain(String sql, String sqlstate, String context, String message) {
    return ErrorExplainer.explain(
        new DatabaseError(sqlstate, message, null, null, null, null, null, context, false),
        Guard.check(sql, Purpose.WRITE, VIEW),
        VIEW);
  }
}
