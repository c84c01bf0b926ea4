package dev.idempotent.spring;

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
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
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
    "dev.idempotent",
    "dev.idempotent.store",
    "dev.idempotent.internal.guard",
    "dev.idempotent.internal.thread"
  };
  private static final String[] API = {
    "dev.idempotent",
    "dev.idempotent.store",
    "dev.idempotent.spring",
    "dev.idempotent.spring.web",
    "dev.idempotent.spring.test"
  };

  /**
   * The internal packages that each of the starter's may use. Only auto-configuration knows all.
   */
  private static final Map<String, Set<String>> MAY_USE =
      Map.ofEntries(
          Map.entry("compat", Set.of()),
          Map.entry("classpath", Set.of()),
          Map.entry("rpc", Set.of()),
          Map.entry("key", Set.of("compat")),
          Map.entry("codec", Set.of("compat")),
          Map.entry("tx", Set.of("compat")),
          Map.entry("steps", Set.of("run", "policy", "tx", "jdbc", "codec")),
          Map.entry("policy", Set.of("key", "codec", "tx", "compat")),
          Map.entry("run", Set.of("policy", "key", "codec", "tx", "compat")),
          Map.entry("method", Set.of("run", "policy", "tx", "codec")),
          Map.entry("http", Set.of("run", "policy", "key", "tx", "codec")),
          Map.entry("submit", Set.of("run", "policy", "key")),
          Map.entry("messaging", Set.of("run", "policy", "tx", "compat")),
          Map.entry("redis", Set.of("compat")),
          Map.entry("jdbc", Set.of("policy", "tx")),
          Map.entry("observability", Set.of("run", "policy", "compat")));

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
  void eachPackageUsesOnlyThoseThatItsJobNeeds() {
    Map<String, Set<String>> uses = new HashMap<>();
    for (JavaClass type : MAIN.that(resideInAPackage("dev.idempotent.spring.internal.."))) {
      Set<String> used = uses.computeIfAbsent(partOf(type), part -> new HashSet<>());
      type.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getBaseComponentType())
          .filter(resideInAnyPackage("dev.idempotent.spring.internal..", "..spring.autoconfigure"))
          .map(ArchitectureTest::partOf)
          .filter(part -> !part.equals(partOf(type)))
          .forEach(used::add);
    }

    assertThat(uses).isEqualTo(MAY_USE);
  }

  private static String partOf(JavaClass type) {
    return type.getPackageName().replaceFirst(".*\\.internal\\.(\\w+).*", "$1");
  }

  @Test
  void onlyTheDriverAdmitsCallsAndEndsClaims() {
    assertThat(usersOf(".*\\.guard\\.(Guard\\.admit(All)?|Claim\\.end)\\(.*"))
        .containsExactly("Driver");
  }

  @Test
  void onlyOneClassReadsOurAnnotations() {
    assertThat(
            usersOf(
                "dev\\.idempotent\\.(Idempotent|spring\\.web\\.(?!SubmitTokens)\\w+)\\.\\w+\\(\\)"))
        .containsExactly("Declaration");
  }

  private static Stream<String> usersOf(String member) {
    return MAIN.stream()
        .filter(
            type ->
                type.getAccessesFromSelf().stream()
                    .anyMatch(access -> access.getTarget().getFullName().matches(member)))
        .map(JavaClass::getSimpleName);
  }

  @Test
  void onlyTxKnowsSpringsTransactions() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..internal.tx")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.springframework.transaction..")
        .check(MAIN);
  }

  /** What {@code LibraryMember} lists is probed at start-up, and kept in a native image. */
  @Test
  void onlyCompatAndTheFingerprintReachMembersByReflection() {
    String reflective =
        ".*\\.(setAccessible|trySetAccessible|makeAccessible|privateLookupIn)\\(.*"
            + "|java.lang.reflect.(Method.invoke|Field.[gs]et)\\(.*"
            + "|.*ReflectionUtils.(invokeMethod|[gs]etField)\\(.*"
            + "|.*(DirectFieldAccess|MethodHandles(?!.byteArrayView)).*";
    noClasses()
        .that()
        .haveNameNotMatching(
            ".*\\.(compat\\..*|key.ClassLayout|key.Fingerprint|codec.ResultClass(\\$Part)?)")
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
            "NotInFingerprint",
            "Idempotency",
            "IdempotentOperation",
            "IdempotentCall",
            "IdempotentRecovery",
            "IdempotencyKeyInterceptor",
            "IdempotencyException",
            "DuplicateRequestException",
            "IdempotencyStore",
            "Entry",
            "Change",
            "KeyPage",
            "State",
            "InMemoryIdempotencyStore",
            "CallContext",
            "CallerResolver",
            "KeyScope",
            "HandlesMessages",
            "ResultClassifier",
            "ResultEnvelope",
            "ResultCodec",
            "ReceiptCipher",
            "IdempotencyKey",
            "NoRepeatSubmit",
            "SubmitToken",
            "SubmitTokens",
            "Debounce",
            "AutoConfigureIdempotency",
            "IdempotencyClock",
            "IdempotencyRequestPostProcessors",
            "IdempotencyEvent",
            "DuplicateCallEvent",
            "ClaimLostEvent",
            "OutcomeUnknownEvent");
  }
}
