package dev.idempotent.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.io.ClassPathResource;

/** The README's Gradle lines, in a project that manages Boot's versions in either way. */
@Tag("long")
class GradleTest {
  @ParameterizedTest
  @CsvSource({
    "V3_5, platform, 6.2.",
    "V3_5, plugin, 6.2.",
    "V4_0, platform, 7.0.",
    "V4_0, plugin, 7.0.",
    "NEWEST, platform, 7.1."
  })
  void theApplicationKeepsItsOwnBoot(Boot boot, String managedBy, String framework)
      throws Exception {
    OutsideProject project = new OutsideProject(boot, Jdks.CURRENT, List.of());
    for (String name : List.of("plain", "web", "mvc")) {
      project.copy(name);
    }
    project.write("settings.gradle", "rootProject.name = 'outside'");
    project.write(
        "build.gradle",
        new ClassPathResource("outside.gradle").getContentAsString(UTF_8)
            + ReadmeTest.firstBlock("groovy"));

    Path jar = project.buildWithGradle("-PbootVersion=" + boot.version, "-PmanagedBy=" + managedBy);

    List<String> libraries =
        Jars.entries(jar).stream().map(entry -> entry.replace("BOOT-INF/lib/", "")).toList();
    assertThat(libraries)
        .filteredOn(name -> name.startsWith("spring-boot-"))
        .isNotEmpty()
        .allMatch(name -> name.endsWith("-" + boot.version + ".jar"));
    assertThat(libraries)
        .filteredOn(name -> name.matches("spring-(core|aop|tx|expression)-.*"))
        .hasSize(4)
        .allMatch(name -> name.contains("-" + framework));
    try (RunningApplication app = new RunningApplication(Jdks.CURRENT, jar, List.of())) {
      app.process.awaitLine("ready: ");
      Part.LETTUCE.check(app);
      Part.MVC.check(app);
    }
  }
}
