package dev.countersign.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.countersign.guard.analysis.CheckedStatement;
import dev.countersign.model.Json;
import dev.countersign.model.Problem;
import dev.countersign.model.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;
import org.postgresql.util.PSQLException;

/** Mutates known statements. docs/sql.md says how to run Jazzer from the same seeds. */
public class GuardFuzzTest {
  private static final List<String> SEEDS =
      (Library.text("ordinary.sql") + Library.text("probing.sql")).lines().toList();
  private static final Pattern PIECE = Pattern.compile("\\w+|\\S");
  private static final List<String> ODD =
      List.of("$1", "'", "\"", "$$", "/*", "--", "\n", "E'\\", "U&\"", "é", "\0", ";", "*", "0");

  /**
   * Saves a catalog, first inputs and a dictionary for {@link GuardFuzzer}, in the working folder.
   */
  public static void main(String[] arguments) throws IOException, SQLException {
    Path corpus = Files.createDirectories(Path.of("corpus"));
    for (String seed : SEEDS) {
      Files.writeString(corpus.resolve("seed" + seed.hashCode()), seed);
    }
    Files.write(
        Path.of("words.dict"),
        SEEDS.stream()
            .flatMap(seed -> Stream.of(seed.split("\\W+")))
            .filter(word -> !word.isEmpty())
            .distinct()
            .map(word -> "\" " + word + " \"")
            .toList());
    Files.writeString(Path.of("agent.json"), Json.write(Library.agent()));
    try (Connection connection = Library.WITH_HIDDEN.database().connect()) {
      Files.writeString(
          Path.of("catalog.json"), CatalogReader.json(connection, List.of(Library.ROLE)));
    }
  }

  @Property(tries = 3000, seed = "1", shrinking = ShrinkingMode.OFF)
  void neverCrashes(@ForAll Random random) {
    GuardFuzzer.examine(mutant(random), Library.WITH_HIDDEN.view());
  }

  @Property(tries = 2000, seed = "2", shrinking = ShrinkingMode.OFF)
  void noRefusalDependsOnWhatIsHidden(@ForAll Random random) {
    String sql = mutant(random);
    Problem without = Library.WITHOUT_HIDDEN.problem(sql);
    Problem with = Library.WITH_HIDDEN.problem(sql);
    // A few uses of a whole row are refused only where it has hidden columns; none names them.
    if (with == null || !with.is(Reason.INSUFFICIENT_PRIVILEGE)) {
      assertThat(with).as(sql).isEqualTo(without);
    }
  }

  /**
   * PostgreSQL must refuse the same name in the same way, unless it first finds a different fault
   * elsewhere in the text. Most of the time it must be the former.
   */
  @Property(tries = 2000, seed = "4", shrinking = ShrinkingMode.OFF)
  void aColumnThatTheGuardCannotResolveFailsInPostgresToo(@ForAll Random random) {
    String sql = mutant(random);
    Problem problem = Library.WITHOUT_HIDDEN.problem(sql);
    if (problem == null
        || !(problem.is(Reason.UNDEFINED_COLUMN) || problem.is(Reason.AMBIGUOUS_COLUMN))) {
      return;
    }
    PSQLException failure =
        catchThrowableOfType(PSQLException.class, () -> Library.WITHOUT_HIDDEN.run(sql));
    assertThat((Throwable) failure).as("%s: %s", sql, problem.message()).isNotNull();
    // For a field of a value that is not a row, PostgreSQL says wrong_object_type.
    boolean agrees = List.of(problem.sqlstate(), "42809").contains(failure.getSQLState());
    if (!agrees) {
      assertThat(failure.getSQLState()).as(sql).matches("42...|22...|0A000");
      assertThat(failure.getServerErrorMessage().getPosition())
          .as("%s: %s", sql, failure)
          .isNotEqualTo(problem.position());
    }
    Statistics.collect(agrees);
    Statistics.coverage(
        coverage -> {
          coverage.check(true).count(count -> count > 100);
          coverage.check(true).percentage(share -> share > 80);
        });
  }

  @Property(tries = 600, seed = "3", shrinking = ShrinkingMode.OFF)
  void cachedAndFreshDecisionsAgree(@ForAll Random random) {
    Library cached = Library.WITHOUT_HIDDEN;
    String first = random.nextBoolean() ? mutant(random) : pick(SEEDS, random);
    cached.problem(first);
    List<String> numbers =
        List.of("0", "1", "25", "54", "007", "999999999", "2147483648", "1.5", "1e1");
    String second =
        Pattern.compile("\\d+")
            .matcher(first)
            .replaceAll(match -> random.nextInt(3) == 0 ? pick(numbers, random) : match.group());
    Library fresh = cached.allowing();
    assertThat(answer(cached, second)).as(second).isEqualTo(answer(fresh, second));
  }

  private static Object answer(Library library, String sql) {
    Problem problem = library.problem(sql);
    if (problem != null) {
      return problem;
    }
    CheckedStatement statement = library.check(sql);
    return List.of(
        statement.bind(Collections.nCopies(statement.parameterCount(), "v")),
        statement.authorship(),
        statement.relations(),
        statement.commandTag());
  }

  private static String mutant(Random random) {
    StringBuilder sql = new StringBuilder(pick(SEEDS, random));
    for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
      var at = pick(PIECE.matcher(sql).results().toList(), random);
      List<String> others =
          PIECE.matcher(pick(SEEDS, random)).results().map(each -> each.group()).toList();
      boolean isName = at.group().matches("[a-z_]+");
      List<String> alike =
          others.stream().filter(other -> other.matches("[a-z_]+") == isName).toList();
      sql.replace(
          at.start(),
          at.end(),
          pick(random.nextInt(6) == 0 || alike.isEmpty() ? ODD : alike, random));
    }
    return sql.toString();
  }

  private static <T> T pick(List<T> items, Random random) {
    return items.get(random.nextInt(items.size()));
  }
}
