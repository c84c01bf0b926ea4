package dev.idempotent.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.servers.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.FileSystemUtils;

/** A project in a temporary directory. Maven builds it under Boot's own parent POM. */
final class OutsideProject {
  private static final Path SOURCES = Path.of("src/main/java/com/example/outside");

  private final Path directory = Scratch.directory("outside");
  private final Boot boot;
  private final Path jdk;
  private final List<String> profiles;

  OutsideProject(Boot boot, Path jdk, List<String> profiles) throws IOException {
    this.boot = boot;
    this.jdk = jdk;
    this.profiles = profiles;
    String pom = new ClassPathResource("outside-pom.xml").getContentAsString(UTF_8);
    write("pom.xml", pom.replace("BOOT_VERSION", boot.version));
    Files.createDirectories(directory.resolve(SOURCES));
    copy("Application.java");
  }

  /** Takes a file or package from this module's main sources. */
  void copy(String name) throws IOException {
    FileSystemUtils.copyRecursively(
        SOURCES.resolve(name), directory.resolve(SOURCES).resolve(name));
  }

  String read(String file) throws IOException {
    return Files.readString(directory.resolve(file));
  }

  void write(String file, String text) throws IOException {
    Files.createDirectories(directory.resolve(file).getParent());
    Files.writeString(directory.resolve(file), text);
  }

  /** Runs its tests and builds its executable jar. */
  Path build() {
    maven("package");
    return directory.resolve("target/outside-1.jar");
  }

  /** Builds its executable jar from a build.gradle that the test has written. */
  Path buildWithGradle(String... properties) {
    FreshClone.installed();
    Gradle.run(
        directory,
        jdk,
        Stream.concat(Stream.of(properties), Stream.of("bootJar")).toArray(String[]::new));
    return directory.resolve("build/libs/outside.jar");
  }

  List<Path> classPath() throws IOException {
    maven("dependency:build-classpath", "-Dmdep.outputFile=classpath");
    String classPath = read("classpath");
    return Stream.of(classPath.split(File.pathSeparator, -1)).map(Path::of).toList();
  }

  private void maven(String... goal) {
    FreshClone.installed();
    Stream<String> settings =
        Stream.of(
            "-P" + String.join(",", profiles),
            "-Didempotent.version=" + FreshClone.VERSION,
            "-Dspringdoc.version=" + boot.springdoc,
            "-Dspring-grpc.version=" + boot.springGrpc,
            "-Dredisson.version=" + boot.redisson);
    Maven.run(directory, jdk, Stream.concat(settings, Stream.of(goal)).toArray(String[]::new));
  }
}
