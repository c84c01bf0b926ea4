package dev.idempotent.compatibility.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.Scratch;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The JDK's compiler and archiver, run in this JVM. */
final class JdkTools {
  private JdkTools() {}

  /** Compiles the files of one directory, and returns the directory of their classes. */
  static Path compile(Path sources, List<Path> classPath) throws IOException {
    Path classes = Scratch.directory("classes");
    List<String> args = new ArrayList<>(List.of("-parameters", "-proc:none", "-encoding", "UTF-8"));
    args.addAll(List.of("-d", classes.toString(), "-cp", join(classPath)));
    try (Stream<Path> files = Files.list(sources)) {
      files.map(Path::toString).forEach(args::add);
    }
    run("javac", args.toArray(String[]::new));
    return classes;
  }

  static Path jar(Path classes) {
    Path jar = Scratch.directory("jar").resolve("classes.jar");
    run("jar", "--create", "--file", jar.toString(), "-C", classes.toString(), ".");
    return jar;
  }

  static String join(List<Path> classPath) {
    return classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }

  private static void run(String tool, String... args) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    int exit = ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, args);
    assertThat(exit).withFailMessage(output::toString).isZero();
  }
}
