package dev.idempotent.compatibility;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The JDKs that outside projects are built and run on. */
final class Jdks {
  static final Path CURRENT = Path.of(System.getProperty("java.home"));

  /** JDK 25 where one is installed, else the current one. Test names show which it was. */
  static final Path NEWEST =
      Optional.ofNullable(System.getenv("JDK_25_HOME"))
          .map(Path::of)
          .or(Jdks::installed25)
          .orElse(CURRENT);

  private Jdks() {}

  private static Optional<Path> installed25() {
    return Stream.ofNullable(new File("/usr/lib/jvm").listFiles())
        .flatMap(Stream::of)
        .filter(jdk -> jdk.getName().contains("-25"))
        .map(File::toPath)
        .filter(jdk -> Files.exists(jdk.resolve("bin/javac")))
        .findFirst();
  }
}
