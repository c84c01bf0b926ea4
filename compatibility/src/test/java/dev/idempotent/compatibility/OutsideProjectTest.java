package dev.idempotent.compatibility;

import static dev.idempotent.compatibility.Part.ACTUATOR;
import static dev.idempotent.compatibility.Part.AOT;
import static dev.idempotent.compatibility.Part.DATABASE;
import static dev.idempotent.compatibility.Part.JEDIS;
import static dev.idempotent.compatibility.Part.JSON;
import static dev.idempotent.compatibility.Part.KAFKA;
import static dev.idempotent.compatibility.Part.LETTUCE;
import static dev.idempotent.compatibility.Part.MVC;
import static dev.idempotent.compatibility.Part.NO_REDIS;
import static dev.idempotent.compatibility.Part.RABBIT;
import static dev.idempotent.compatibility.Part.REDISSON;
import static dev.idempotent.compatibility.Part.SPRINGDOC;
import static dev.idempotent.compatibility.Part.WEBFLUX;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

class OutsideProjectTest {
  private static final List<Part> FULL_MVC =
      List.of(LETTUCE, JSON, MVC, DATABASE, ACTUATOR, SPRINGDOC);
  private static final List<Part> WEBFLUX_ONLY = List.of(LETTUCE, JSON, WEBFLUX);
  private static final List<Part> NO_WEB = List.of(LETTUCE);
  private static final List<Part> JDBC_STORE = List.of(NO_REDIS, DATABASE);

  /** Libraries that only the application may bring, by the start of their file name. */
  private static final Map<String, List<Part>> BROUGHT_BY =
      Map.of(
          "spring-webmvc-", List.of(MVC),
          "spring-webflux-", List.of(WEBFLUX),
          "spring-jdbc-", List.of(DATABASE),
          "spring-kafka-", List.of(KAFKA),
          "spring-rabbit-", List.of(RABBIT),
          "spring-security-", List.of(),
          "micrometer-core-", List.of(ACTUATOR, REDISSON),
          "jackson-databind-", List.of(JSON, MVC, WEBFLUX, REDISSON),
          "spring-data-redis-", List.of(LETTUCE, JEDIS, REDISSON),
          "lettuce-core-", List.of(LETTUCE, REDISSON));

  static final List<Setup> representatives =
      List.of(
          new Setup(Boot.V3_5, Jdks.CURRENT, FULL_MVC),
          new Setup(Boot.V3_5, Jdks.NEWEST, WEBFLUX_ONLY),
          new Setup(Boot.NEWEST, Jdks.NEWEST, JDBC_STORE));

  record Setup(Boot boot, Path jdk, List<Part> parts) {
    @Override
    public String toString() {
      return boot + " on " + jdk.getFileName() + " with " + parts;
    }
  }

  static Stream<Setup> theRest() {
    List<Setup> all = new ArrayList<>();
    for (Boot boot : List.of(Boot.V4_0, Boot.V4_1)) {
      all.add(new Setup(boot, Jdks.CURRENT, FULL_MVC));
      all.add(new Setup(boot, Jdks.CURRENT, WEBFLUX_ONLY));
    }
    for (Boot boot : List.of(Boot.V3_5, Boot.NEWEST)) {
      for (List<Part> parts : List.of(FULL_MVC, WEBFLUX_ONLY, NO_WEB, JDBC_STORE)) {
        all.add(new Setup(boot, Jdks.CURRENT, parts));
        all.add(new Setup(boot, Jdks.NEWEST, parts));
      }
      all.add(new Setup(boot, Jdks.CURRENT, List.of(JEDIS, MVC)));
      all.add(new Setup(boot, Jdks.CURRENT, List.of(REDISSON, MVC)));
      all.add(new Setup(boot, Jdks.CURRENT, List.of(NO_REDIS, JSON, MVC, DATABASE)));
      all.add(new Setup(boot, Jdks.CURRENT, List.of(LETTUCE, JSON, MVC, DATABASE, AOT)));
      all.add(new Setup(boot, Jdks.CURRENT, List.of(LETTUCE, WEBFLUX, AOT)));
    }
    // The starter's own tests have the listeners on the newest Boot.
    all.add(new Setup(Boot.V3_5, Jdks.CURRENT, List.of(LETTUCE, KAFKA)));
    all.add(new Setup(Boot.V3_5, Jdks.CURRENT, List.of(LETTUCE, RABBIT)));
    return all.stream().distinct().filter(setup -> !representatives.contains(setup));
  }

  @ParameterizedTest
  @FieldSource("representatives")
  void theSameJarWorks(Setup setup) throws Exception {
    Path jar = build(setup);
    List<String> properties = new ArrayList<>();
    setup.parts.forEach(part -> properties.addAll(part.properties()));

    try (RunningApplication app = new RunningApplication(setup.jdk, jar, properties)) {
      String java = app.process.awaitLine("ready: ");
      for (Part part : setup.parts) {
        part.check(app);
      }
      assertThat(app.process.output())
          .doesNotContain(" ERROR ", "BeanPostProcessorChecker", "Failed to introspect");
      System.out.println(setup + ", " + java);
    }
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("theRest")
  void theSameJarWorksEverywhereElse(Setup setup) throws Exception {
    theSameJarWorks(setup);
  }

  @Tag("long")
  @Test
  void theTestSliceWorksOnBoot3() throws Exception {
    OutsideProject project =
        new OutsideProject(Boot.V3_5, Jdks.CURRENT, List.of("lettuce", "mvc", "tests"));
    project.copy("web");
    project.write(
        "src/test/java/com/example/outside/SliceTest.java",
        Files.readString(Path.of("src/test/resources/Boot3SliceTest.java.txt")));

    project.build();

    assertThat(project.read("target/surefire-reports/com.example.outside.SliceTest.txt"))
        .contains("Tests run: 2, Failures: 0, Errors: 0, Skipped: 0");
  }

  private static Path build(Setup setup) throws Exception {
    OutsideProject project =
        new OutsideProject(setup.boot, setup.jdk, setup.parts.stream().map(Part::profile).toList());
    for (Part part : setup.parts) {
      for (String name : part.packages()) {
        project.copy(name);
      }
    }
    Path jar = project.build();

    List<String> entries = Jars.entries(jar);
    assertThat(entries).contains("BOOT-INF/lib/spring-boot-" + setup.boot.version + ".jar");
    BROUGHT_BY.forEach(
        (library, parts) -> {
          if (parts.stream().noneMatch(setup.parts::contains)) {
            assertThat(entries).noneMatch(entry -> entry.startsWith("BOOT-INF/lib/" + library));
          }
        });
    return jar;
  }
}
