package dev.countersign.database.undo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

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
}
