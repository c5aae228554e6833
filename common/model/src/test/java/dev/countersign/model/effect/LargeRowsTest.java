package dev.countersign.model.effect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.countersign.model.QualifiedName;
import dev.countersign.model.Row;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LargeRowsTest {
  private static final List<String> COLUMNS = List.of("id", "state", "body", "title");
  private static final String LARGE = "x".repeat(100);

  private static Row row(String state, String body) {
    return new Row(COLUMNS, new String[] {"1", state, body, "kept"});
  }

  private static Change change(Row before, Row after, boolean keyed, String... changed) {
    return new Change(
        QualifiedName.parse("public.file"),
        after == null ? Operation.DELETE : Operation.UPDATE,
        keyed ? before.project(List.of("id")) : null,
        before,
        after,
        List.of(changed),
        List.of(),
        false,
        false,
        List.of());
  }

  private static Optional<Change> fit(Change change) {
    return LargeRows.fit(change, 100);
  }

  @Test
  void onlyAsMuchAsMustGoIsLeftOut() {
    Change fitted =
        fit(change(row("draft", LARGE), row("sent", LARGE), true, "state")).orElseThrow();

    assertThat(fitted.before().toMap())
        .isEqualTo(Map.of("id", "1", "state", "draft", "title", "kept"));
    assertThat(fitted.after().toMap())
        .isEqualTo(Map.of("id", "1", "state", "sent", "title", "kept"));
  }

  @Test
  void whatAnUndoWouldNeedIsNeverLeftOut() {
    assertThat(fit(change(row("a", LARGE), row("a", "short"), true, "body"))).isEmpty();
    assertThat(fit(change(row("a", LARGE), row("b", LARGE), false, "state"))).isEmpty();
    assertThat(fit(change(row("a", LARGE), null, true, "id", "state", "body", "title"))).isEmpty();
  }
}
