package dev.idempotent.compatibility.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.servers.Programs;
import dev.idempotent.spring.KeyScope;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.springframework.util.function.SingletonSupplier;

/** The two builds of the library that the gates compare. */
enum Version {
  RELEASE(() -> List.of(ofRelease("release-core.jar"), ofRelease("release-starter.jar"))),
  TODAY(() -> List.of(jarWith(Idempotent.class), jarWith(KeyScope.class)));

  private static final Supplier<Path> releaseDirectory =
      SingletonSupplier.of(Version::buildRelease);

  @SuppressWarnings("ImmutableEnumChecker") // It computes one value, once.
  private final Supplier<List<Path>> jars;

  Version(Supplier<List<Path>> jars) {
    this.jars = SingletonSupplier.of(jars);
  }

  /** A file that scripts/release-jars has made. */
  static Path ofRelease(String file) {
    return releaseDirectory.get().resolve(file);
  }

  Version other() {
    return this == RELEASE ? TODAY : RELEASE;
  }

  /** The core's jar, then the starter's. */
  List<Path> jars() {
    return jars.get();
  }

  /** Its jars, and the libraries that both versions run on. */
  List<Path> classPath() {
    return Stream.concat(jars().stream(), libraries().stream()).toList();
  }

  Path starter() {
    return jars().get(1);
  }

  /** The text of a file in the starter's jar. */
  String read(String file) throws IOException {
    try (ZipFile jar = new ZipFile(starter().toFile())) {
      ZipEntry entry = jar.getEntry(file);
      assertThat(entry).as("%s in %s", file, starter()).isNotNull();
      return new String(jar.getInputStream(entry).readAllBytes(), UTF_8);
    }
  }

  /** This JVM's jars, without any of ours. */
  static List<Path> libraries() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> entry.endsWith(".jar"))
        .map(Path::of)
        .filter(jar -> !jar.getFileName().toString().startsWith("idempotent-"))
        .toList();
  }

  private static Path buildRelease() {
    List<String> output = Programs.run(Path.of("../scripts/release-jars")).lines().toList();
    // Maven may have left a colour code in front of the path.
    String last = output.get(output.size() - 1);
    return Path.of(last.substring(last.indexOf('/')));
  }

  /** Under {@code mvn test} and in an IDE, today's classes are not in a jar yet. */
  private static Path jarWith(Class<?> type) {
    try {
      Path origin = Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
      return Files.isDirectory(origin) ? JdkTools.jar(origin) : origin;
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
