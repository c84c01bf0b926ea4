package dev.idempotent.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.Child;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The Maven that runs these tests, with its local repository. */
final class Maven {
  private Maven() {}

  static void run(Path project, Path jdk, String... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("maven.home"), "bin", "mvn").toString());
    command.addAll(List.of("-B", "--no-transfer-progress"));
    command.add("-Dmaven.repo.local=" + System.getProperty("maven.repo.local"));
    command.addAll(List.of(args));
    ProcessBuilder builder = new ProcessBuilder(command).directory(project.toFile());
    builder.environment().put("JAVA_HOME", jdk.toString());
    Child maven = new Child(builder);
    assertThat(maven.awaitExit()).withFailMessage(maven::output).isZero();
  }
}
