package dev.idempotent.servers;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and runs installed programs. */
public final class Programs {
  private Programs() {}

  /**
   * The program of this name or path, from PATH, from where Debian keeps servers, or from what
   * scripts/install-programs has fetched from conda-forge.
   *
   * @throws IllegalStateException naming the package to install, if there is none
   */
  public static Path find(String name, String debianPackage) {
    Tier.refuseIfQuick(name);
    return directories()
        .map(directory -> directory.resolve(name).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "The program %s is missing. Run scripts/test, which installs it, or put it on PATH (on Debian: apt-get install %s)."
                        .formatted(name, debianPackage)));
  }

  /** Starts a program that keeps running. It must stay in the foreground. */
  public static Child start(Path program, String... args) {
    return new Child(command(program, List.of(args)));
  }

  /** Runs a program to its end and returns its output. Fails unless it exits with 0. */
  public static String run(Path program, String... args) {
    return start(program, args).awaitSuccess();
  }

  /** Whether this JVM runs as root, which PostgreSQL and Chromium's sandbox refuse. */
  public static boolean isRoot() {
    return "root".equals(System.getProperty("user.name"));
  }

  static ProcessBuilder command(Path program, List<String> args) {
    ProcessBuilder command =
        new ProcessBuilder(Stream.concat(Stream.of(program.toString()), args.stream()).toList());
    if (program.startsWith(fetched())) {
      // RabbitMQ looks on PATH for the Erlang that came with it.
      command
          .environment()
          .put("PATH", program.getParent() + File.pathSeparator + System.getenv("PATH"));
    }
    return command;
  }

  private static Stream<Path> directories() {
    // Debian's rabbitmq-server on PATH is a wrapper that insists on the system's own node.
    return Stream.of(
            Stream.of("/usr/lib/rabbitmq/bin"),
            Arrays.stream(System.getenv("PATH").split(File.pathSeparator)),
            Stream.of("/usr/sbin"),
            binDirectoriesUnder(Path.of("/usr/lib/postgresql")),
            binDirectoriesUnder(fetched()))
        .flatMap(directories -> directories)
        .map(Path::of);
  }

  private static Stream<String> binDirectoriesUnder(Path parent) {
    return Optional.ofNullable(parent.toFile().listFiles()).stream()
        .flatMap(Arrays::stream)
        .sorted(Comparator.reverseOrder())
        .map(directory -> directory + "/bin");
  }

  /** Where scripts/install-programs puts conda-forge's packages, each in a directory of its own. */
  private static Path fetched() {
    String home = Settings.get("home").orElse(System.getProperty("user.home"));
    String cache = isRoot() ? "/var/cache" : home + "/.cache";
    return Path.of(Settings.get("xdg.cache.home").orElse(cache), "idempotent", "programs");
  }
}
