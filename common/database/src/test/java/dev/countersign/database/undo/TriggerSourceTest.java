package dev.countersign.database.undo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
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
        "DECLARE n int := 1; BEGIN IF NEW.b < 0 THEN RAISE 'no; return'; END IF; NEW.a := OLD.a + n; END",
        "BEGIN IF TG_OP = 'INSERT' THEN NEW.b := now(); ELSE NEW.a := now(); END IF; END",
        "BEGIN IF (TG_OP = 'DELETE') THEN RETURN OLD; ELSIF TG_OP = 'UPDATE' THEN NEW.a := 1; END IF; END",
        "BEGIN IF ROW(NEW.*) IS DISTINCT FROM ROW(OLD.*) THEN NEW.a := now(); END IF; END",
        "BEGIN IF NEW IS NOT DISTINCT FROM OLD THEN RETURN NEW; END IF; NEW.a := now(); END"
      })
  void aStampIsSetByEveryUpdate(String source) {
    assertThat(Stamps.of(List.of(source))).containsExactly("a");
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
        "BEGIN NULL; EXCEPTION WHEN others THEN NULL; NEW.a := 1; END"
      })
  void aColumnThatCanKeepAnEditIsNoStamp(String source) {
    assertThat(Stamps.of(List.of(source))).isEmpty();
  }

  @Test
  void aTriggerDivertsIfItSkipsTheRowAndWrites() {
    assertThat(TriggerSource.mayDivert("UPDATE t SET gone = true; RETURN NULL;", false)).isTrue();
    assertThat(TriggerSource.mayDivert("UPDATE t SET gone = true; RETURN NEW;", true)).isTrue();
    assertThat(TriggerSource.mayDivert("INSERT INTO log VALUES (1); RETURN OLD;", true)).isFalse();
    assertThat(TriggerSource.mayDivert("IF TG_OP = 'UPDATE' THEN RETURN NULL; END IF;", false))
        .isFalse();
  }
}
