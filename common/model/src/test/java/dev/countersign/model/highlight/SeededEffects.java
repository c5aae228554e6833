package dev.countersign.model.highlight;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import dev.countersign.model.effect.Change;
import dev.countersign.model.effect.Operation;
import dev.countersign.model.effect.TableShape;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Bulk changes to a table of made-up orders, each with or without one planted wrong row. */
final class SeededEffects {
  static final QualifiedName ORDERS = QualifiedName.parse("public.orders");
  static final QualifiedName LINES = QualifiedName.parse("public.line");

  private static final Map<String, TableShape.Kind> KINDS =
      Map.of(
          "id", TableShape.Kind.INTEGER,
          "amount", TableShape.Kind.DECIMAL,
          "quantity", TableShape.Kind.INTEGER,
          "due", TableShape.Kind.TIME,
          "attrs", TableShape.Kind.JSON);
  private static final List<String> CITIES =
      List.of(
          "Berlin",
          "Lisbon",
          "Madrid",
          "Vienna",
          "Prague",
          "Dublin",
          "Oslo",
          "Riga",
          "New York",
          "Zürich");

  /** A row's cells. A statement edits them in place. */
  private interface Cells extends BiConsumer<Map<String, String>, Random> {}

  /** What a statement does to every row, and what it does to the wrong row after that. */
  enum Slip {
    AMOUNT_TIMES_100(Operation.INSERT, none(), scale("100")),
    NEGATIVE_AMOUNT(Operation.INSERT, none(), scale("-1")),
    MISSING_AMOUNT(Operation.INSERT, none(), set("amount", null)),
    HUGE_QUANTITY(Operation.INSERT, none(), set("quantity", "500")),
    WRONG_DECADE(Operation.INSERT, none(), days(-3650)),
    ADDRESS_WITHOUT_AT(Operation.INSERT, none(), edit("email", text -> text.replace('@', '.'))),
    EMPTY_ADDRESS(Operation.INSERT, none(), set("email", "")),
    SHORT_CODE(Operation.INSERT, none(), edit("code", text -> text.substring(0, 7))),
    MISSPELT_STATUS(Operation.INSERT, none(), set("status", "payed")),
    CITY_IN_CAPITALS(Operation.INSERT, none(), set("city", "BERLIN")),
    OTHER_CURRENCY(Operation.INSERT, none(), edit("attrs", text -> text.replace("EUR", "USD"))),
    MISSING_FIELD(
        Operation.INSERT, none(), edit("attrs", text -> text.replace("weight", "wieght"))),
    OTHER_RATIO(Operation.UPDATE, scale("1.075"), scale("1.01")),
    OTHER_SHIFT(Operation.UPDATE, days(30), days(-365)),
    OTHER_MONTH(
        Operation.UPDATE,
        edit("due", text -> LocalDate.parse(text).plusMonths(1).toString()),
        days(3)),
    OTHER_CONSTANT(Operation.UPDATE, set("status", "sent"), set("status", "void")),
    EXTRA_COLUMN(Operation.UPDATE, scale("0.9"), set("status", "void")),
    JUMP_AMONG_VARIED(
        Operation.UPDATE,
        (row, random) -> scale(Double.toString(1.01 + random.nextDouble() / 5)).accept(row, random),
        scale("10")),
    EXTRA_FIELD_CHANGED(
        Operation.UPDATE,
        edit("attrs", text -> text.replace("\"v\": 1", "\"v\": 2")),
        edit("attrs", text -> text.replace("EUR", "USD"))),
    UNSEEN_CHARACTER(
        Operation.UPDATE, edit("code", text -> text + "-b"), edit("code", text -> text + "\u200b")),
    LARGE_ONE_DELETED(Operation.DELETE, none(), scale("100")),
    RECENT_ONE_DELETED(Operation.DELETE, none(), days(1500)),
    PAID_ONE_DELETED(Operation.DELETE, set("status", "draft"), set("status", "paid")),
    REAL_ONE_DELETED(
        Operation.DELETE,
        edit("email", text -> text.replaceAll("@.*", "@test.example")),
        edit("email", text -> text.replace("@test", "@mail"))),
    /** The wrong row repeats an earlier one, with its address in another case. */
    REPEATED_ROW(
        Operation.INSERT,
        none(),
        edit("email", text -> text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1))),
    ROW_OF_ANOTHER_TABLE(Operation.UPDATE, days(7), none());

    private final Operation operation;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Cells right;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Cells wrong;

    Slip(Operation operation, Cells right, Cells wrong) {
      this.operation = operation;
      this.right = right;
      this.wrong = wrong;
    }

    /** With {@code planted} below zero, no row is wrong. */
    List<Change> effect(int size, int planted, Random random) {
      List<Change> changes = new ArrayList<>();
      for (int id = 0; id < size; id++) {
        Map<String, String> cells =
            id == planted && this == REPEATED_ROW
                ? changes.get(id / 2).row().toMap()
                : order(random);
        cells.put("id", Integer.toString(id));
        Row old = Row.of(cells);
        right.accept(cells, random);
        if (id == planted) {
          wrong.accept(cells, random);
        }
        Row row = Row.of(cells);
        changes.add(
            change(
                id == planted && this == ROW_OF_ANOTHER_TABLE ? LINES : ORDERS,
                operation == Operation.INSERT ? null : operation == Operation.UPDATE ? old : row,
                operation == Operation.DELETE ? null : row));
      }
      return changes;
    }
  }

  private SeededEffects() {}

  static ColumnRoles roles(QualifiedName table) {
    List<TableShape.Column> columns =
        KINDS.entrySet().stream()
            .map(
                each ->
                    new TableShape.Column(
                        each.getKey(), "", each.getValue(), TableShape.Filling.STEADY))
            .toList();
    return new ColumnRoles(
        new TableShape(table, columns, List.of("id")),
        table.equals(LINES) ? Map.of("order_id", ORDERS) : Map.of());
  }

  static Change change(QualifiedName table, Row before, Row after) {
    Operation operation =
        before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
    Row row = before == null ? after : before;
    List<String> changed =
        row.columns().stream()
            .filter(
                name ->
                    operation != Operation.UPDATE
                        || !Objects.equals(before.get(name), after.get(name)))
            .toList();
    return new Change(
        table,
        operation,
        row.project(List.of("id")),
        before,
        after,
        changed,
        List.of(),
        false,
        false,
        List.of());
  }

  /**
   * Log-normal amounts, geometric quantities, long-tailed cities, and a note that is often NULL.
   */
  private static Map<String, String> order(Random random) {
    Map<String, String> cells = new LinkedHashMap<>();
    cells.put("amount", money(BigDecimal.valueOf(40 * Math.exp(0.5 * random.nextGaussian()))));
    cells.put("quantity", Integer.toString(1 + (int) -Math.log(1 - random.nextDouble())));
    cells.put("due", LocalDate.of(2026, 1, 1).plusDays(random.nextInt(360)).toString());
    cells.put("status", List.of("open", "open", "paid", "held").get(random.nextInt(4)));
    cells.put("city", CITIES.get((int) (CITIES.size() * Math.pow(random.nextDouble(), 2.5))));
    cells.put(
        "email",
        word(random)
            + (random.nextBoolean() ? "." + word(random) : "")
            + "@"
            + "abc".charAt(random.nextInt(3))
            + ".example");
    cells.put("code", "SO-" + (10_000 + random.nextInt(90_000)));
    cells.put("note", random.nextInt(3) == 0 ? word(random) + " " + word(random) : null);
    cells.put(
        "attrs", "{\"v\": 1, \"currency\": \"EUR\", \"weight\": " + random.nextInt(900) + "}");
    return cells;
  }

  private static String word(Random random) {
    return random
        .ints(4 + random.nextInt(5), 'a', 'z' + 1)
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }

  private static String money(BigDecimal amount) {
    return amount.setScale(2, RoundingMode.HALF_UP).toPlainString();
  }

  private static Cells none() {
    return (row, random) -> {};
  }

  private static Cells edit(String column, UnaryOperator<String> edit) {
    return (row, random) -> row.put(column, edit.apply(row.get(column)));
  }

  private static Cells set(String column, String value) {
    return edit(column, any -> value);
  }

  private static Cells scale(String factor) {
    return edit("amount", text -> money(new BigDecimal(text).multiply(new BigDecimal(factor))));
  }

  private static Cells days(int days) {
    return edit("due", text -> LocalDate.parse(text).plusDays(days).toString());
  }
}
