package dev.countersign.system.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.conditions.ArchConditions;
import java.util.function.Function;
import java.util.stream.Stream;

/** The rules of docs/architecture.md, for the modules under a root package. */
enum Layering {
  NO_PACKAGE_CYCLE(root -> slices().matching(root + ".(**)").should().beFreeOfCycles()),

  NO_SERVICE_IMPORTS_ANOTHER(
      root ->
          slices()
              .matching(root + ".(proposer|verifier|reviewer|executor|auditor)..")
              .should()
              .notDependOnEachOther()),

  NO_IO_IN_MODEL(
      root ->
          noClasses()
              .that()
              .resideInAnyPackage(modules(root, "model"))
              .should()
              .accessTargetWhere(describe("does I/O", Layering::doesIo))),

  SQL_STAYS_WITH_ITS_OWNERS(
      root ->
          noClasses()
              .that()
              .resideOutsideOfPackages(
                  modules(
                      root,
                      "store",
                      "sandbox",
                      "undo",
                      "audit",
                      "auditor",
                      "admin",
                      "embedded",
                      "cli.demo",
                      "cli.bench"))
              .should()
              .accessTargetWhere(describe("takes SQL text", Layering::takesSql))),

  ONLY_WIRING_SEES_A_SCOPE(
      root ->
          noClasses()
              .that()
              .haveSimpleNameNotEndingWith("Service")
              .and()
              .resideOutsideOfPackages(modules(root, "cli.host", "platform.host"))
              .should()
              .dependOnClassesThat()
              .haveNameMatching(".*\\.(Process|Database)Scope")),

  TIME_COMES_FROM_A_CLOCK(
      root ->
          noClasses()
              .that()
              .doNotHaveSimpleName("Main")
              .and()
              .resideOutsideOfPackages(
                  modules(root, "schemas", "embedded", "cli.host", "cli.bench"))
              .should()
              .accessTargetWhere(describe("reads the system clock", Layering::readsSystemClock))),

  NO_STATIC_STATE(
      root ->
          noFields()
              .that()
              .areStatic()
              .and()
              .areDeclaredInClassesThat()
              .resideOutsideOfPackages(modules(root, "embedded"))
              .should(ArchConditions.be(describe("mutable", Layering::isMutable))));

  private final Function<String, ArchRule> rule;

  Layering(Function<String, ArchRule> rule) {
    this.rule = rule;
  }

  ArchRule under(String root) {
    return rule.apply(root);
  }

  private static String[] modules(String root, String... names) {
    return Stream.of(names).map(name -> root + "." + name + "..").toArray(String[]::new);
  }

  private static String target(JavaAccess<?> access) {
    return access.getTargetOwner().getName() + "#" + access.getName();
  }

  private static boolean doesIo(JavaAccess<?> access) {
    return target(access)
        .matches(
            "(javax?\\.sql|java\\.nio\\.(file|channels)|java\\.net(?!\\.URI#)|org\\.(slf4j|postgresql|apache\\.kafka))\\..*"
                + "|java\\.io\\.(File|RandomAccessFile|Print|Console).*"
                + "|java\\.lang\\.(Process.*|Runtime#.*|System#(in|out|err|getenv)|Class.*#getResource.*)");
  }

  private static boolean takesSql(JavaAccess<?> access) {
    return target(access)
        .matches(
            "java\\.sql\\.Connection#(prepare.*|createStatement)|.*\\.store\\.(Jdbc#(first|query|update|script)|Database#(update|query))");
  }

  private static boolean readsSystemClock(JavaAccess<?> access) {
    return target(access)
            .matches("java\\.time\\.Clock#system.*|java\\.lang\\.System#currentTimeMillis")
        || access
            .getTarget()
            .getFullName()
            .matches("java\\.time\\.\\w+\\.now\\((java\\.time\\.ZoneId)?\\)");
  }

  private static boolean isMutable(JavaField field) {
    JavaClass type = field.getRawType();
    return !field.getModifiers().contains(JavaModifier.FINAL)
        || type.getName()
            .matches("java\\.util\\.concurrent\\.(atomic\\..*|Concurrent.*|.*Queue|Semaphore)")
        || type.getSimpleName().endsWith("Cache");
  }
}
