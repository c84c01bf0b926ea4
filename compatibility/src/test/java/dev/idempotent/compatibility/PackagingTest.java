package dev.idempotent.compatibility;

import static dev.idempotent.compatibility.FreshClone.CORE;
import static dev.idempotent.compatibility.FreshClone.STARTER;
import static dev.idempotent.compatibility.FreshClone.artifact;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackagingTest {
  private static final Pattern REQUIRED_IN_POM =
      Pattern.compile(
          "<dependency>\\s*<groupId>(.*)</groupId>\\s*<artifactId>(.*)</artifactId>\\s*"
              + "<version>(.*)</version>(?!(?s:(?!</dependency>).)*<optional>true)");

  @ParameterizedTest
  @CsvSource({CORE + ",dev.idempotent", STARTER + ",dev.idempotent.spring"})
  void aJarIsAModuleWithAFixedName(String module, String name) {
    assertThat(ModuleFinder.of(artifact(module, ".jar")).find(name)).isPresent();
  }

  @ParameterizedTest
  @CsvSource({CORE + ",/Idempotent", STARTER + ",/IdempotencyKey"})
  void sourcesAndJavadocComeWithAJar(String module, String type) throws IOException {
    assertThat(Jars.entries(artifact(module, "-sources.jar")))
        .anyMatch(entry -> entry.endsWith(type + ".java"));
    assertThat(Jars.entries(artifact(module, "-javadoc.jar")))
        .anyMatch(entry -> entry.endsWith(type + ".html"));
  }

  @ParameterizedTest
  @ValueSource(strings = {CORE, STARTER})
  void aPublishedPomStandsAloneAndManagesNoVersion(String module) throws IOException {
    assertThat(Files.readString(artifact(module, ".pom")))
        .contains("<license>")
        .doesNotContain("<parent>", "<dependencyManagement>", "<scope>test</scope>", "${");
  }

  /** GradleTest shows that Gradle then keeps the application's Boot. */
  @Test
  void gradleIsToldOfThePomsDependenciesAndInsistsOnlyOnTheCore() throws IOException {
    String pom = Files.readString(artifact(STARTER, ".pom"));
    List<String> expected =
        REQUIRED_IN_POM
            .matcher(pom)
            .results()
            .map(
                each ->
                    "{\"group\": \"%s\", \"module\": \"%s\", \"version\": {\"%s\": \"%s\"}}"
                        .formatted(
                            each.group(1),
                            each.group(2),
                            each.group(2).equals(CORE) ? "requires" : "prefers",
                            each.group(3)))
            .toList();

    assertThat(pom).contains("<!-- do_not_remove: published-with-gradle-metadata -->");
    assertThat(Files.readAllLines(artifact(STARTER, ".module")))
        .filteredOn(line -> line.contains("{\"group\""))
        .map(line -> line.strip().replaceFirst(",$", ""))
        .as("the dependencies in src/gradle/module.json")
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {CORE, STARTER})
  void aBuildInAnotherPlaceAndAtAnotherTimeGivesTheSameBytes(String module) {
    for (String ending : List.of(".jar", "-sources.jar", "-javadoc.jar")) {
      Path ours =
          FreshClone.CHECKOUT.resolve(
              Path.of(module, "target", FreshClone.fileName(module, ending)));
      assertThat(ours)
          .as("built by `mvn -Pcompatibility verify`; `mvn clean` drops an earlier build's files")
          .hasSameBinaryContentAs(artifact(module, ending));
    }
  }
}
