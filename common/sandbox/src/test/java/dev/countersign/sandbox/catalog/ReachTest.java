package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.countersign.model.Problem;
import dev.countersign.model.policy.Tenancy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What functions and triggers can reach, as read from a real catalog. Nothing here is run. */
class ReachTest {
  private static Library library = Library.create(true);

  @BeforeAll
  static void addFunctions() {
    library.database().execute(Library.text("reach.sql").replace(":agent", Library.ROLE));
    library = library.reloaded(Tenancy.NONE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT slug('A'), nested_slug('A'), standard_slug('A'), plain('é'), relabelled('a')",
        "SELECT title_of(1), longest(name) FROM member",
        "SELECT word_similarity_op('a', 'b'), 1 ~~~ 2, 5::even",
        "TABLE slugs"
      })
  void allowsCodeThatDoesOnlyWhatTheAgentCould(String sql) {
    assertThat(library.problem(sql)).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          forbidden_function | SELECT in_plpgsql(1)
          forbidden_function | SELECT in_sql(1)
          forbidden_function | SELECT in_standard_sql(1)
          forbidden_function | SELECT (1).in_sql
          forbidden_function | SELECT by_helper(1)
          forbidden_function | SELECT by_field(1)
          forbidden_function | SELECT by_default()
          forbidden_function | SELECT by_operator(1)
          forbidden_function | SELECT by_view()
          forbidden_function | SELECT by_partition()
          forbidden_function | SELECT by_shadow()
          forbidden_function | SELECT by_execute('x')
          forbidden_function | SELECT by_xml()
          forbidden_function | SELECT by_second_name('x', true, true, '')
          forbidden_function | SELECT by_statistics()
          forbidden_function | SELECT by_owner()
          forbidden_function | SELECT by_setting()
          forbidden_function | SELECT hidden_schema()
          forbidden_function | SELECT total_of(id) FROM loan
          forbidden_function | SELECT 1 <<<>>> 2
          forbidden_function | SELECT 1::clerk_id
          forbidden_function | SELECT ('out'::state)::address
          forbidden_function | SELECT * FROM crosstab('SELECT 1') AS t (a int)
          denied_relation | TABLE clerk_names
          """)
  void aLabelOpensNothing(String reason, String sql) {
    Problem problem = library.problem(sql);
    assertThat(problem).isNotNull().extracting(Problem::reason).isEqualTo(reason);
    assertThat(problem.message() + problem.hint()).doesNotContain("public.clerk", "vault");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO parcel VALUES (1)",
        "WITH p AS (INSERT INTO parcel VALUES (1)) SELECT 1",
        "MERGE INTO parcel USING book ON true WHEN NOT MATCHED THEN INSERT VALUES (1)",
        "INSERT INTO parcels VALUES (1)",
        "UPDATE crate SET sent = true WHERE id = 1",
        "INSERT INTO crate VALUES (1) ON CONFLICT (id) DO UPDATE SET sent = true",
        "DELETE FROM depot WHERE id = 1",
        "INSERT INTO by_trigger VALUES (1)",
        "INSERT INTO by_dynamic VALUES (1)",
        "INSERT INTO by_any_sql VALUES (1)",
        "INSERT INTO by_rule VALUES (1)",
        "INSERT INTO by_default DEFAULT VALUES",
        "INSERT INTO by_copy VALUES (1)",
        "INSERT INTO by_message VALUES (1)",
        "INSERT INTO zone VALUES (1)",
        "INSERT INTO remote VALUES (1)",
        "INSERT INTO careful VALUES (1)",
        "SELECT renew(1)"
      })
  void refusesAWriteThatCanReachOutside(String sql) {
    assertThat(library.problem(sql))
        .isNotNull()
        .extracting(Problem::reason)
        .isEqualTo("outside_effect");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM parcel WHERE id = 1",
        "TABLE parcel",
        "TABLE remote",
        "UPDATE crate SET id = 2 WHERE id = 1",
        "UPDATE depot SET id = 2 WHERE id = 1",
        "INSERT INTO logged VALUES (1)",
        "UPDATE logged SET id = 1 WHERE true",
        "INSERT INTO disabled VALUES (1)"
      })
  void allowsAWriteThatSetsOffNoSuchTrigger(String sql) {
    assertThat(library.check(sql).reachesOutside()).isFalse();
  }

  /** Runs where the server has PostGIS. */
  @Test
  void allowsPostgisEverydayFunctionsAndNotThoseThatReadATableByName() {
    Library maps = Library.create(false);
    assumeFalse(
        maps.database()
            .rows("SELECT 1 FROM pg_available_extensions WHERE name = 'postgis_raster'")
            .isEmpty());
    maps.database().execute("CREATE EXTENSION postgis_raster SCHEMA public CASCADE");
    Library loaded = maps.reloaded(Tenancy.NONE);
    assertThat(
            Stream.of(
                    """
                    st_asgeojson st_astext st_asewkt st_askml st_asgml st_asmvt st_asmvtgeom st_geomfromtext st_geomfromgeojson
                    st_makepoint st_point st_setsrid st_srid st_transform st_distance st_distancesphere st_dwithin st_within
                    st_contains st_intersects st_intersection st_union st_collect st_extent st_buffer st_area st_length
                    st_centroid st_simplify st_envelope st_makeenvelope st_makeline st_isvalid st_makevalid st_dump st_x st_geohash"""
                        .split("\\s+"))
                .filter(name -> loaded.problem("SELECT " + name + "(NULL)") != null))
        .isEmpty();
    assertThat(List.of("st_estimatedextent", "st_findextent", "st_mapalgebra", "st_valuecount"))
        .allSatisfy(
            name ->
                assertThat(loaded.problem("SELECT " + name + "(NULL)"))
                    .as(name)
                    .extracting(Problem::reason)
                    .isEqualTo("forbidden_function"));
    assertThat(loaded.problem("SELECT 'POINT(1 1)'::geometry && 'POINT(1 1)'::geography::geometry"))
        .isNull();
  }

  @Test
  void aListedTriggerMustAskWhetherThisIsADryRun() {
    for (String name : List.of("public.careful.tell", "tell", "public.ship_carefully")) {
      assertThat(library.allowing(name).check("INSERT INTO careful VALUES (1)").reachesOutside())
          .isTrue();
    }
    Library listed = library.allowing("public.ship", "public.by_any_sql.run");
    assertThat(listed.problem("INSERT INTO parcel VALUES (1)").reason())
        .isEqualTo("outside_effect");
    assertThat(listed.check("INSERT INTO guarded_by_when VALUES (1)").reachesOutside()).isTrue();
    assertThat(listed.check("INSERT INTO by_any_sql VALUES (1)").reachesOutside()).isTrue();
    assertThat(listed.view().outsideEffects().refusedTriggers())
        .contains("public.parcel.ship", "public.careful.tell")
        .doesNotContain("public.guarded_by_when.ship");
  }
}
