package dev.idempotent.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A running program. It is killed, with its own children, on close and when the JVM exits. */
public class Child implements Server, AutoCloseable {
  private static final Path logs = Scratch.directory("logs");

  private final String name;
  private final Path log;
  private final Process process;

  /** Starts the command, keeping what it prints on either stream. */
  public Child(ProcessBuilder command) {
    name = command.command().get(0);
    Tier.refuseIfQuick(name);
    try {
      log = Files.createTempFile(logs, "child-", ".log");
      process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Scratch.atExit(this::kill);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** All that it has printed so far. */
  public String output() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a line to its standard input. */
  public void send(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The first whole line with this text, once printed. Fails if the program ends without it. */
  public String awaitLine(String text) {
    await(() -> lineWith(text).isPresent(), "a line with '" + text + "'");
    return lineWith(text).orElseThrow();
  }

  /** Waits until the loopback port accepts connections. Fails if the program ends before. */
  public void awaitPort(int port) {
    await(() -> Ports.accepts(port), "port " + port);
  }

  /** Waits for its end and returns its exit code. */
  public int awaitExit() {
    Wait.until(() -> !isAlive(), () -> describe("the end"));
    return process.exitValue();
  }

  /** kill -9, and waits until it is gone. */
  @Override
  public void kill() {
    if (isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
      process.onExit().join();
    }
  }

  /** SIGSTOP: its connections stay open, and nothing answers. */
  @Override
  public void freeze() {
    signal("STOP");
  }

  /** SIGCONT. */
  @Override
  public void thaw() {
    signal("CONT");
  }

  /** SIGTERM, and waits for its exit code. */
  public int terminate() {
    process.destroy();
    return awaitExit();
  }

  @Override
  public void close() {
    kill();
  }

  String awaitSuccess() {
    if (awaitExit() != 0) {
      throw new IllegalStateException("Waited in vain for " + describe("exit code 0"));
    }
    return output();
  }

  void await(BooleanSupplier condition, String what) {
    Wait.until(() -> !isAlive() || condition.getAsBoolean(), () -> describe(what));
    if (!isAlive() && !condition.getAsBoolean()) {
      throw new IllegalStateException("Exit code " + awaitExit() + " before " + describe(what));
    }
  }

  void signal(String signal) {
    try {
      String kill = "kill -" + signal + " " + pid();
      if (isAlive()) {
        new ProcessBuilder("sh", "-c", kill).start().onExit().join();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<String> lineWith(String text) {
    String output = output();
    String wholeLines = output.substring(0, output.lastIndexOf('\n') + 1);
    return wholeLines.lines().filter(line -> line.contains(text)).findFirst();
  }

  private String describe(String what) {
    return what + " of " + name + ", which printed:\n" + output();
  }
}
