package dev.countersign.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.effect.Operation;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TriggerSourceTest {
  @Test
  void findsAssignmentsAndNotComparisonsCommentsOrTidying() {
    String source =
        """
        BEGIN
          new.Updated_At = now(); NEW."Edited By" := current_user;
          -- then NEW.remark := 1;
          /* ; NEW.note := 1; */
          IF NEW.state = 'paid' AND NEW.total = 0 THEN NEW.version := OLD.version + 1;
          ELSE NEW.email := lower(new.email); END IF;
          NEW.slug := lower(NEW.slug_source);
          RETURN NEW;
        END
        """;
    assertThat(TriggerSource.filledColumns(List.of(source)))
        .containsExactlyInAnyOrder("updated_at", "Edited By", "version", "slug");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BEGIN NEW.a = now(); RETURN NEW; END",
        "BEGIN IF NEW <> OLD THEN NEW.a := now(); END IF; END",
        "BEGIN IF NOT (NEW.* *= OLD.*) AND TG_OP <> 'INSERT' THEN NEW.a := now(); END IF; END",
        "BEGIN IF TG_OP IN ('INSERT','UPDATE') THEN NEW.a := now(); END IF; END",
        "BEGIN IF TG_OP = 'INSERT' OR (TG_OP = 'UPDATE') THEN NEW.a := now(); END IF; END",
        "BEGIN CASE TG_OP WHEN 'INSERT' THEN NEW.b := 1; WHEN 'UPDATE' THEN NEW.a := 1; END CASE; END",
        "BEGIN NEW.a := NEW.a + 1; END",
        "BEGIN NEW.a := coalesce(NEW.a, 0) + 1; END",
        "BEGIN SELECT now() INTO NEW.a; END",
        "BEGIN SELECT n, m INTO STRICT other, NEW.a FROM t WHERE id = NEW.b; END",
        "DECLARE n int := 1; BEGIN IF NEW.b < 0 THEN RAISE 'no; return'; END IF; NEW.a := OLD.a + n; END",
        "BEGIN IF TG_OP = 'INSERT' THEN NEW.b := now(); ELSE NEW.a := now(); END IF; END",
        "BEGIN IF (TG_OP = 'DELETE') THEN RETURN OLD; ELSIF TG_OP = 'UPDATE' THEN NEW.a := 1; END IF; END",
        "BEGIN IF ROW(NEW.*) IS DISTINCT FROM ROW(OLD.*) THEN NEW.a := now(); END IF; END",
        "BEGIN IF NEW IS NOT DISTINCT FROM OLD THEN RETURN NEW; END IF; NEW.a := now(); END"
      })
  void aStampIsSetByEveryUpdate(String source) {
    assertThat(TriggerKeptColumns.of(List.of(source)))
        .isEqualTo(new TriggerKeptColumns(Set.of("a"), Set.of()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "IF (NEW IS DISTINCT FROM OLD AND NEW.a IS NOT DISTINCT FROM OLD.a) THEN NEW.a := current_timestamp; END IF;",
        "IF NEW.a IS NULL OR NEW.a = OLD.a THEN NEW.a := now() AT TIME ZONE 'utc'; END IF;",
        "IF NEW.a <> OLD.a THEN RETURN NEW; END IF; NEW.a := OLD.a + 1;",
        "IF (NEW.b, NEW.c) IS DISTINCT FROM (OLD.b, OLD.c) THEN NEW.a := timezone('utc', now()); END IF;",
        "IF to_jsonb(NEW) - 'b' <> to_jsonb(OLD) - 'b' THEN NEW.a := now(); END IF;"
      })
  void aStampMayWaitForAnEdit(String source) {
    assertThat(TriggerKeptColumns.of(List.of(source)))
        .isEqualTo(new TriggerKeptColumns(Set.of(), Set.of("a")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BEGIN IF NEW.a IS NULL THEN NEW.a := 'new'; END IF; END",
        "BEGIN IF NEW.b THEN NULL; ELSE NEW.a := 1; END IF; END",
        "BEGIN IF NEW.b THEN IF TG_OP = 'UPDATE' THEN NULL; END IF; NEW.a := 1; END IF; END",
        "BEGIN IF TG_OP = 'INSERT' THEN NEW.a := 'new'; END IF; END",
        "BEGIN IF NEW.b THEN RETURN NEW; END IF; NEW.a := 1; END",
        "BEGIN CASE WHEN NEW.b THEN NULL; NEW.a := 1; ELSE NULL; END CASE; END",
        "DECLARE s text := coalesce(NEW.a, 'new'); BEGIN NEW.a := s; END",
        "BEGIN NEW.a := tidy(NEW); END",
        "BEGIN IF NEW.a IS NULL THEN NEW.a := now(); END IF; END",
        "BEGIN SELECT coalesce(NEW.a, now()) INTO NEW.a; END",
        "BEGIN IF NEW.b <> OLD.b THEN NEW.a := false; END IF; END",
        "BEGIN IF NEW.b <> OLD.b AND NEW.b = 'paid' THEN NEW.a := now(); END IF; END",
        "BEGIN IF NEW.a = OLD.a THEN NEW.a := 'stale'; END IF; END",
        "BEGIN FOR i IN 1..n LOOP NEW.a := now(); END LOOP; END",
        "BEGIN NULL; EXCEPTION WHEN others THEN NULL; NEW.a := 1; END"
      })
  void aColumnThatCanKeepAnEditIsNoStamp(String source) {
    assertThat(TriggerKeptColumns.of(List.of(source)))
        .isEqualTo(new TriggerKeptColumns(Set.of(), Set.of()));
  }

  @Test
  void aTriggerDivertsIfItSkipsTheRowAndWrites() {
    assertThat(diverted("UPDATE t SET gone = true; RETURN NULL;")).hasSize(3);
    assertThat(diverted("UPDATE t SET gone = true; RETURN NEW;")).containsExactly(Operation.DELETE);
    assertThat(diverted("INSERT INTO log VALUES (1); RETURN OLD;"))
        .containsExactly(Operation.INSERT);
    assertThat(diverted("IF TG_OP = 'UPDATE' THEN RETURN NULL; END IF;")).isEmpty();
    assertThat(diverted("PERFORM log(); RETURN CASE WHEN TG_OP='DELETE' THEN OLD ELSE NEW END;"))
        .isEmpty();
    assertThat(diverted("PERFORM log(); RETURN CASE WHEN OLD.kept THEN NULL ELSE OLD END;"))
        .hasSize(3);
    assertThat(diverted("LOOP PERFORM log(); RETURN NULL; END LOOP;")).hasSize(3);
    assertThat(
            diverted(
                "PERFORM log(); IF TG_OP = 'DELETE' THEN RETURN OLD; ELSIF TG_OP = 'UPDATE' THEN RETURN NEW; END IF; RETURN NULL;"))
        .containsExactly(Operation.INSERT);
  }

  private static List<Operation> diverted(String source) {
    return Stream.of(Operation.values())
        .filter(each -> TriggerSource.mayDivert(source, each))
        .toList();
  }
}
