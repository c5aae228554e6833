package dev.countersign.system.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ArchitectureTest {
  private static final Path PROJECT = Path.of("../..");
  private static final String BROKEN = ArchitectureTest.class.getPackageName() + ".broken";

  /** Each class that has a source file in a shipped module, such as dev/countersign/cli/Main. */
  private static Set<String> sources;

  private static JavaClasses product;

  @BeforeAll
  static void readTheProduct() throws IOException {
    try (Stream<Path> files = Files.walk(PROJECT)) {
      sources =
          files
              .map(file -> PROJECT.relativize(file).toString())
              .filter(file -> file.matches("(?!tests/)(common/)?\\w+/src/main/java/.*\\.java"))
              .map(file -> file.replaceAll(".*/src/main/java/|\\.java$", ""))
              .collect(Collectors.toSet());
    }
    product =
        new ClassFileImporter()
            .withImportOption(ArchitectureTest::hasSource)
            .importPackages("dev.countersign");
  }

  private static boolean hasSource(Location location) {
    return sources.contains(
        location.asURI().toString().replaceAll(".*/(?=dev/countersign/)|(\\$.*)?\\.class$", ""));
  }

  @Test
  void noSourceFileEscapesTheRules() {
    assertThat(sources)
        .hasSizeGreaterThan(300)
        .allSatisfy(
            source -> assertThat(product.contain(source.replace('/', '.'))).as(source).isTrue());
  }

  @ParameterizedTest
  @EnumSource
  void theProductKeeps(Layering rule) {
    rule.under("dev.countersign").check(product);
  }

  @ParameterizedTest
  @CsvSource({
    "NO_PACKAGE_CYCLE, Cycle detected",
    "NO_SERVICE_IMPORTS_ANOTHER, Tangled",
    "NO_IO_IN_MODEL, Files.readString",
    "SQL_STAYS_WITH_ITS_OWNERS, prepareStatement",
    "ONLY_WIRING_SEES_A_SCOPE, ProcessScope",
    "TIME_COMES_FROM_A_CLOCK, Instant.now",
    "NO_STATIC_STATE, StateMachine.count"
  })
  void codeThatBreaksARuleIsCaught(Layering rule, String complaint) {
    JavaClasses broken = new ClassFileImporter().importPackages(BROKEN);

    assertThat(rule.under(BROKEN).evaluate(broken).getFailureReport().toString())
        .contains(complaint);
  }
}
