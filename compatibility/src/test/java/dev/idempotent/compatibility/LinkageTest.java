package dev.idempotent.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

class LinkageTest {
  private static final List<String> ALL_DEPENDENCIES =
      List.of(
          "lettuce",
          "mvc",
          "webflux",
          "database",
          "actuator",
          "springdoc",
          "kafka",
          "rabbit",
          "brokers",
          "graphql",
          "grpc",
          "tests",
          "linkage");
  private static final Map<Boot, List<Path>> classPaths = new EnumMap<>(Boot.class);

  @ParameterizedTest
  @EnumSource(names = {"V3_5", "V4_0"})
  void allThatTheJarsReferToExistsInAnOlderBoot(Boot boot) throws IOException {
    List<String> classes = new ArrayList<>();
    for (String module : List.of(FreshClone.CORE, FreshClone.STARTER)) {
      Jars.entries(FreshClone.artifact(module, ".jar")).stream()
          .filter(entry -> entry.endsWith(".class"))
          .forEach(entry -> classes.add(entry.replace(".class", "")));
    }

    assertThat(classes).contains("dev/idempotent/Idempotent");
    assertThat(faults(boot, classes)).isEmpty();
  }

  @Test
  void theCheckFindsWhatOnlyBoot4Has() throws IOException {
    assertThat(faults(Boot.V3_5, List.of(NeedsBoot4.class.getName().replace('.', '/'))))
        .anyMatch(fault -> fault.endsWith("class org/springframework/core/retry/RetryTemplate"))
        .anyMatch(fault -> fault.contains("HttpStatus.UNPROCESSABLE_CONTENT"))
        .anyMatch(fault -> fault.contains("HttpHeaders.containsHeader"));
  }

  @Test
  void theApplicationsBootDecidesEverySpringVersion() throws IOException {
    assertThat(classPath(Boot.V3_5))
        .map(jar -> jar.getFileName().toString())
        .contains("spring-boot-starter-data-redis-" + Boot.V3_5.version + ".jar")
        .filteredOn(
            name -> name.startsWith("spring-") && !name.matches("spring-(grpc|graphql|cloud)-.*"))
        .allMatch(name -> name.matches(".*-[236]\\.\\d+\\.\\d+\\.jar"));
  }

  private static List<String> faults(Boot boot, List<String> classes) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : classPath(boot)) {
      urls.add(jar.toUri().toURL());
    }
    urls.add(NeedsBoot4.class.getProtectionDomain().getCodeSource().getLocation());
    try (URLClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Linkage linkage = new Linkage(loader);
      return classes.stream().flatMap(name -> linkage.faultsOf(name).stream()).toList();
    }
  }

  private static List<Path> classPath(Boot boot) throws IOException {
    if (!classPaths.containsKey(boot)) {
      classPaths.put(boot, new OutsideProject(boot, Jdks.CURRENT, ALL_DEPENDENCIES).classPath());
    }
    return classPaths.get(boot);
  }

  static class NeedsBoot4 implements Supplier<Object> {
    @Override
    public Object get() {
      return new HttpHeaders().containsHeader("Retry-After")
          ? new RetryTemplate()
          : HttpStatus.UNPROCESSABLE_CONTENT;
    }
  }
}
