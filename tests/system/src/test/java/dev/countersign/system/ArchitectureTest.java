package dev.countersign.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The layering that docs/architecture.md describes. */
class ArchitectureTest {
  private static final List<String> SERVICES =
      List.of("proposer", "verifier", "reviewer", "executor", "auditor");
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("Machine"))
          .importPackages("dev.countersign");

  private static String[] packages(List<String> modules) {
    return modules.stream()
        .map(module -> "dev.countersign." + module + "..")
        .toArray(String[]::new);
  }

  @Test
  void noServiceImportsAnother() {
    for (String service : SERVICES) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(List.of(service)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(
              packages(SERVICES.stream().filter(other -> !other.equals(service)).toList()))
          .check(PRODUCT);
    }
  }

  @Test
  void sharedCodeImportsNoService() {
    noClasses()
        .that()
        .resideInAnyPackage(
            packages(List.of("rules", "guard", "database", "runtime", "schemas", "embedded")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages(SERVICES))
        .check(PRODUCT);
  }

  @Test
  void rulesAndGuardReachNoServerOrFile() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("rules", "guard")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.sql..",
            "javax.sql..",
            "java.net.http..",
            "org.apache.kafka..",
            "io.dropwizard..",
            "org.postgresql..")
        .orShould()
        .dependOnClassesThat()
        .haveFullyQualifiedName("java.nio.file.Files")
        .check(PRODUCT);
  }
}
