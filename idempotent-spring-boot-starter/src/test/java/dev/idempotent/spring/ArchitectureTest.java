package dev.idempotent.spring;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ArchitectureTest {

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(
              location ->
                  Stream.of("/test-classes/", "-tests.jar", "/idempotent/servers/")
                      .noneMatch(location::contains))
          .importPackages("dev.idempotent");

  private static final String[] CORE = {
    "dev.idempotent", "dev.idempotent.store", "dev.idempotent.internal.guard"
  };
  private static final String[] API = {
    "dev.idempotent",
    "dev.idempotent.store",
    "dev.idempotent.spring",
    "dev.idempotent.spring.web",
    "dev.idempotent.spring.test"
  };
  private static final String[] SHARED = {
    "dev.idempotent.spring",
    "..spring.web",
    "..internal.policy",
    "..internal.key",
    "..internal.run",
    "..internal.compat"
  };

  @Test
  void coreNeedsNothingButTheJdk() {
    classes()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(CORE).or(resideInAnyPackage("java..", "org.jspecify..")))
        .check(MAIN);
  }

  @Test
  void whatTheFrontsShareKnowsNoFrontAndNoStore() {
    noClasses()
        .that()
        .resideInAnyPackage(SHARED)
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.idempotent.spring..").and(not(resideInAnyPackage(SHARED))))
        .check(MAIN);
  }

  @Test
  void onlyAutoConfigurationKnowsTheStoresAndNothingKnowsIt() {
    for (String part :
        List.of(
            "internal.redis",
            "internal.jdbc",
            "internal.messaging",
            "internal.observability",
            "autoconfigure")) {
      noClasses()
          .that()
          .resideOutsideOfPackages("..spring." + part, "..spring.autoconfigure", "..spring.test")
          .should()
          .dependOnClassesThat()
          .resideInAPackage("dev.idempotent.spring." + part)
          .check(MAIN);
    }
  }

  /** What {@code LibraryMember} lists is probed at start-up, and kept in a native image. */
  @Test
  void onlyCompatAndTheFingerprintReachMembersByReflection() {
    String reflective =
        ".*\\.(setAccessible|trySetAccessible|makeAccessible|privateLookupIn)\\(.*"
            + "|java.lang.reflect.(Method.invoke|Field.[gs]et)\\(.*"
            + "|.*ReflectionUtils.(invokeMethod|[gs]etField)\\(.*"
            + "|.*(DirectFieldAccess|MethodHandles).*";
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(compat\\..*|key.ClassLayout|key.Fingerprint)")
        .and()
        .haveNameNotMatching(".*\\.run.WebAsyncTaskStyle")
        .should()
        .accessTargetWhere(
            DescribedPredicate.<JavaAccess<?>>describe(
                "a member is opened or used by reflection",
                access -> access.getTarget().getFullName().matches(reflective)))
        .check(MAIN);
  }

  @Test
  void nothingIsCompiledAgainstAnotherLibrarysInternals() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching("(?!.*dev\\.idempotent\\.).*\\.internal\\..*|io\\.lettuce\\..*Impl")
        .check(MAIN);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void everyPackageIsNullMarked() {
    assertThat(MAIN.stream().map(JavaClass::getPackage).distinct())
        .allSatisfy(
            each -> assertThat(each.isAnnotatedWith(NullMarked.class)).as(each.getName()).isTrue());
  }

  /** What is listed here is kept in every later release. */
  @Test
  void thePublicApiGrowsOnlyOnPurpose() {
    assertThat(
            MAIN.that(resideInAnyPackage(API)).stream()
                .filter(
                    type ->
                        type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
                .map(JavaClass::getSimpleName))
        .containsExactlyInAnyOrder(
            "Idempotent",
            "OnDuplicate",
            "Idempotency",
            "IdempotentOperation",
            "IdempotencyException",
            "DuplicateRequestException",
            "IdempotencyStore",
            "Entry",
            "Change",
            "State",
            "InMemoryIdempotencyStore",
            "CallContext",
            "CallerResolver",
            "KeyScope",
            "ResultClassifier",
            "ResultCodec",
            "IdempotencyKey",
            "NoRepeatSubmit",
            "SubmitToken",
            "SubmitTokens",
            "Debounce",
            "AutoConfigureIdempotency",
            "IdempotencyClock",
            "IdempotencyEvent",
            "DuplicateCallEvent",
            "ClaimLostEvent",
            "OutcomeUnknownEvent");
  }
}
