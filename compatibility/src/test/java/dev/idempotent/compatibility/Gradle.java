package dev.idempotent.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.Child;
import dev.idempotent.servers.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Gradle 9, on the local repository of the Maven that runs these tests. It leaves no daemon. */
final class Gradle {
  private Gradle() {}

  static void run(Path project, Path jdk, String... args) {
    Path script = FreshClone.CHECKOUT.resolve("scripts/conda-program");
    List<String> fetched = Programs.run(script, "gradle", "9", "--no-deps").lines().toList();
    Path gradle = Path.of(fetched.get(fetched.size() - 1));

    List<String> command = new ArrayList<>(List.of(gradle.toString(), "--no-daemon"));
    command.add("-Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    command.add("-Dmaven.repo.local=" + System.getProperty("maven.repo.local"));
    command.addAll(List.of(args));
    ProcessBuilder builder = new ProcessBuilder(command).directory(project.toFile());
    builder.environment().put("JAVA_HOME", jdk.toString());
    // Its downloads stay beside it, apart from the developer's own settings and daemons.
    builder
        .environment()
        .put("GRADLE_USER_HOME", gradle.getParent().resolveSibling("home").toString());
    Child build = new Child(builder);
    assertThat(build.awaitExit()).withFailMessage(build::output).isZero();
  }
}
