package dev.countersign.admin.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.effect.TableShape;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PersonalLookingColumnsTest {
  @ParameterizedTest
  @CsvSource({
    "orders, email, true", "orders, billingEmail, true", "orders, Phone Number, true",
        "orders, last_name, true",
    "orders, address_line2, true", "orders, date_of_birth, true", "login, last_ip, true",
        "customers, name, true",
    "product, name, false", "orders, email_sent_at, false", "orders, address_id, false",
        "orders, tip, false"
  })
  void goesByTheNamesOfTheColumnAndItsTable(String table, String column, boolean personal) {
    TableShape.Column described =
        new TableShape.Column(column, "text", TableShape.Kind.TEXT, TableShape.Filling.STEADY);
    assertThat(PersonalLookingColumns.looksPersonal(table, described)).isEqualTo(personal);
  }
}
