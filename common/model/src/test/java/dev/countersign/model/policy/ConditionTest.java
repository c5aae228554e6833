package dev.countersign.model.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.countersign.model.Row;
import dev.countersign.model.effect.TableShape;
import dev.countersign.model.effect.TableShape.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " ;; ",
      quoteCharacter = '`',
      nullValues = "NULL",
      textBlock =
          """
          DECIMAL ;; 50.00 ;; new.v <= 50 ;; TRUE
          DECIMAL ;; 50.000000000000000001 ;; new.v <= 50 ;; FALSE
          DECIMAL ;; 50.000000000000000001 ;; new.v <= 50.0 ;; FALSE
          DECIMAL ;; 50.000000000000000001 ;; double(new.v) <= 50.0 ;; FALSE
          DECIMAL ;; 50.000000000000000001 ;; new.v == 50.000000000000000001 ;; TRUE
          DECIMAL ;; 0.3 ;; new.v == 0.1 + 0.2 ;; TRUE
          DECIMAL ;; -1.5 ;; '😀' != '' && new.v == -1.5 && new.v == - 1.5 && -new.v == 15e-1 ;; TRUE
          DECIMAL ;; 1e+300 ;; new.v > 50 ;; TRUE
          DECIMAL ;; 150.000000000000000000000000000000000000001 ;; new.v / 3 <= 50 ;; FALSE
          DECIMAL ;; NaN ;; new.v <= 50 ;; UNKNOWN
          DECIMAL ;; NaN ;; !(new.v > 50) ;; UNKNOWN
          DECIMAL ;; -Infinity ;; new.v <= 50 ;; UNKNOWN
          DECIMAL ;; NULL ;; new.v <= 50 ;; UNKNOWN
          DECIMAL ;; NULL ;; new.v != 50 ;; UNKNOWN
          DECIMAL ;; NULL ;; !(new.v in [1, 2]) ;; UNKNOWN
          DECIMAL ;; NULL ;; new.v <= 50 || new.v == null ;; TRUE
          DECIMAL ;; NULL ;; new.v <= 50 && has(new.v) ;; FALSE
          DECIMAL ;; NULL ;; new.v == new.v ;; TRUE
          DECIMAL ;; 1 ;; new.v != null && old == null ;; TRUE
          DECIMAL ;; 1 ;; old.v == 1 ;; UNKNOWN
          DECIMAL ;; 1 ;; new.gone != 1 ;; UNKNOWN
          DECIMAL ;; 1 ;; new.v ;; UNKNOWN
          INTEGER ;; 9223372036854775807 ;; new.v + 1 > new.v ;; TRUE
          INTEGER ;; 7 ;; new.v / 2 == 3 && new.v / 2.0 == 3.5 && new.v % 2 == 1 && -7 / 2 == -3 ;; TRUE
          INTEGER ;; 0 ;; 1 / new.v > 0 ;; UNKNOWN
          INTEGER ;; 7 ;; new.v != '7' ;; UNKNOWN
          INTEGER ;; 7 ;; new.v in [1, 7.0] && string(new.v) == '7' && (new.v > 5 ? true : false) ;; TRUE
          BOOLEAN ;; t ;; new.v ;; TRUE
          BOOLEAN ;; f ;; new.v == true ;; FALSE
          TEXT ;; Zoë@example.com ;; new.v.endsWith('@example.com') && size(new.v) == 15 ;; TRUE
          TEXT ;; AB-12 ;; new['v'].matches('^[A-Z]+-[0-9]+$') && new.v.lowerAscii() == 'ab-12' ;; TRUE
          TEXT ;; gold ;; {'gold': 100, 'basic': 10}[new.v] == 100 ;; TRUE
          TEXT ;; 7 ;; new.v > 5 ;; UNKNOWN
          TIME ;; 2027-01-02 10:00:00.5+00 ;; new.v > timestamp('2027-01-02T10:30:00+01:00') ;; TRUE
          TIME ;; 2027-01-02 ;; new.v + duration('36h') == timestamp('2027-01-03T12:00:00Z') ;; TRUE
          TIME ;; 2027-01-02 10:00:00 ;; new.v - timestamp('2027-01-02') <= duration('9h59m') ;; FALSE
          TIME ;; infinity ;; new.v < '2030-01-01' ;; UNKNOWN
          TIME ;; 09:30:00 ;; new.v < '10:00:00' ;; TRUE
          JSON ;; {"a": [1, 50.000000000000000001]} ;; new.v.a.all(x, x <= 50) ;; FALSE
          JSON ;; {"a": [null, 2]} ;; new.v.a.exists(x, x == 2) && !has(new.v.b) ;; TRUE
          JSON ;; {"a": [null, 2]} ;; new.v.a.all(x, x == 2) ;; UNKNOWN
          JSON ;; {"a": [1, 2, 3]} ;; new.v.a.filter(x, x > 1).map(x, x * 2) == [4, 6] ;; TRUE
          JSON ;; {"a": 1e999999999} ;; new.v.a + 1 > 0 ;; UNKNOWN
          JSON ;; {"a": 1, "a": 99} ;; new.v.a == 1 ;; UNKNOWN
          """)
  void evaluates(Kind kind, String value, String condition, Truth expected) {
    assertThat(test(condition, kind, value)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ;; ",
      quoteCharacter = '`',
      textBlock =
          """
          character(6) ;; `void  ` ;; new.v == 'void' && size(new.v) == 4 ;; TRUE
          character varying(6) ;; `void  ` ;; new.v == 'void' ;; FALSE
          public.citext ;; VOID ;; new.v == 'void' && new.v in ['Void'] && new.v > 'a' ;; TRUE
          public.citext ;; VOID ;; new.v.startsWith('VO') && size(new.v) == 4 && new.v + string(new.v) == 'VOIDVOID' ;; TRUE
          public.some_domain ;; `void  ` ;; new.v == 'void' ;; UNKNOWN
          public.some_domain ;; VOID ;; new.v != 'void' ;; UNKNOWN
          public.some_domain ;; void ;; new.v == 'void' && new.v != 'paid' && {'void': true}[new.v] ;; TRUE
          """)
  void comparesTextAsItsTypeDoes(String type, String value, String condition, Truth expected) {
    assertThat(
            test(
                condition,
                new TableShape.Column("v", type, Kind.TEXT, TableShape.Filling.STEADY),
                value))
        .isEqualTo(expected);
  }

  @Property(tries = 200, seed = "1")
  void comparesAsBigDecimalDoes(
      @ForAll long digits,
      @ForAll @IntRange(min = 1, max = 40) int scale,
      @ForAll @IntRange(min = -1, max = 1) int nudge) {
    BigDecimal bound = new BigDecimal(BigInteger.valueOf(digits), scale);
    BigDecimal value = bound.add(new BigDecimal(BigInteger.valueOf(nudge), 60));

    assertThat(test("new.v <= " + bound.toPlainString(), Kind.DECIMAL, value.toPlainString()))
        .isEqualTo(Truth.of(nudge <= 0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ;; ",
      quoteCharacter = '`',
      textBlock =
          """
          new.amount = 5 ;; is not CEL at character 12
          new.a > 0 AND new.a < 5 ;; is not CEL
          amount > 5 ;; write new.amount
          abs(new.amount) < 5 ;; has no function abs
          new.a.matches('(') ;; cannot read
          new.a > timestamp('soon') ;; cannot read
          """)
  void refusesWhatCouldNeverBeEvaluated(String condition, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Condition.of(condition))
        .withMessageContaining(message);
  }

  @Test
  void knowsTheColumnsThatItReads() {
    assertThat(
            Condition.of("new.a.b == old['c d'] && has(new.e) && new.f.all(x, x.g > 1)").columns())
        .containsExactlyInAnyOrder("a", "c d", "e", "f");
  }

  @Test
  void workThatGrowsWithTheSquareOfAListRunsOutAndOnePassDoesNot() {
    String distinct = "new.v.all(x, new.v.exists_one(y, y == x))";
    assertThat(test(distinct, Kind.JSON, numbers(300))).isEqualTo(Truth.TRUE);
    assertThat(test(distinct, Kind.JSON, numbers(100_000))).isEqualTo(Truth.UNKNOWN);
    assertThat(test(distinct + " || true", Kind.JSON, numbers(100_000))).isEqualTo(Truth.UNKNOWN);
    assertThat(test("new.v.all(x, x in new.v)", Kind.JSON, numbers(100_000)))
        .isEqualTo(Truth.UNKNOWN);
    assertThat(test("new.v.all(x, x >= 0 && new.v[0] < size(new.v))", Kind.JSON, numbers(100_000)))
        .isEqualTo(Truth.TRUE);
  }

  @Test
  void aHugeNumberInTextIsNotRead() {
    assertThat(test("double(new.v) > 0", Kind.TEXT, "9".repeat(4_000_000)))
        .isEqualTo(Truth.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ;; ",
      textBlock =
          """
          ^a{1,3}b$ ;; TRUE
          ^b ;; FALSE
          ((a{999}){999}){999} ;; UNKNOWN
          ((a{999,}){0,999}){999} ;; UNKNOWN
          (?i)[\\x{1000}-\\x{2000}] ;; UNKNOWN
          ( ;; UNKNOWN
          """)
  void aPatternFromARowIsUsedOnlyIfItIsCheap(String pattern, Truth expected) {
    assertThat(test("'aab'.matches(new.v)", Kind.TEXT, pattern)).isEqualTo(expected);
  }

  private static String numbers(int count) {
    return IntStream.range(0, count).boxed().toList().toString();
  }

  private static Truth test(String condition, Kind kind, String value) {
    return test(condition, Samples.column("v", kind), value);
  }

  private static Truth test(String condition, TableShape.Column column, String value) {
    TableShape shape = new TableShape(Samples.REFUND, List.of(column), List.of());
    Row row = new Row(List.of("v"), new String[] {value});
    return Condition.of(condition)
        .test(Samples.change(Samples.REFUND, null, row, List.of("v")), shape, new CostLimit());
  }
}
