package dev.idempotent.servers;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Temporary files and processes. They go when the JVM exits, newest first. */
public final class Scratch {
  private static final Deque<Runnable> steps = new ConcurrentLinkedDeque<>();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> steps.forEach(Runnable::run)));
  }

  private Scratch() {}

  /** A new directory that is deleted, with its content, when the JVM exits. */
  public static Path directory(String name) {
    try {
      Path directory = Files.createTempDirectory("idempotent-" + name + "-");
      atExit(() -> delete(directory.toFile()));
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Path write(Path file, String... lines) {
    try {
      return Files.writeString(file, String.join("\n", lines) + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void atExit(Runnable step) {
    steps.addFirst(step);
  }

  private static void delete(File file) {
    File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
    if (children != null) {
      for (File child : children) {
        delete(child);
      }
    }
    file.delete();
  }
}
