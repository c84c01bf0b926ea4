package dev.idempotent.compatibility;

import dev.idempotent.servers.Programs;
import dev.idempotent.servers.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.function.SingletonSupplier;

/** The checkout as it is now, cloned from a git URL and installed, once for all tests. */
final class FreshClone {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
  static final String VERSION = System.getProperty("idempotent.version");
  static final String CORE = "idempotent-core";
  static final String STARTER = "idempotent-spring-boot-starter";
  static final String SAMPLE = "idempotent-sample-app";

  private static final SingletonSupplier<Path> clone = SingletonSupplier.of(FreshClone::install);

  private FreshClone() {}

  static Path installed() {
    return clone.obtain();
  }

  /** A module's file in the local repository, such as the one that ends in {@code -sources.jar}. */
  static Path artifact(String module, String ending) {
    installed();
    Path repository = Path.of(System.getProperty("maven.repo.local"));
    return repository.resolve(Path.of("dev/idempotent", module, VERSION, fileName(module, ending)));
  }

  static String fileName(String module, String ending) {
    return module + "-" + VERSION + ending;
  }

  private static Path install() {
    // A repository of its own takes in uncommitted changes too, and leaves the checkout's alone.
    Path origin = Scratch.directory("origin");
    git(List.of("init", "--bare"), origin.toString());
    List<String> snapshot =
        List.of("-C", CHECKOUT.toString(), "--git-dir=" + origin, "--work-tree=.");
    git(snapshot, "add", "--all");
    git(
        snapshot,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "commit",
        "--no-gpg-sign",
        "--no-verify",
        "-m",
        "Snapshot");

    Path directory = Scratch.directory("clone");
    git(List.of("clone"), origin.toUri().toString(), directory.toString());
    Maven.run(
        directory,
        Jdks.CURRENT,
        "-Dquick",
        "-DskipTests",
        "-Paot",
        "-pl",
        SAMPLE,
        "-am",
        "install");
    return directory;
  }

  private static void git(List<String> first, String... rest) {
    String[] args = Stream.concat(first.stream(), Stream.of(rest)).toArray(String[]::new);
    Programs.run(Programs.find("git", "git"), args);
  }
}
