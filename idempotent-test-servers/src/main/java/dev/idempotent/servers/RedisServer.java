package dev.idempotent.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A real Redis that keeps nothing on disk unless its arguments say so. The setting {@code
 * redis.program} chooses another build, such as Valkey's.
 */
public final class RedisServer implements AutoCloseable {
  private static @Nullable RedisServer shared;

  private final int port = Ports.free();
  private final List<String> args;
  private final IntFunction<Server> launcher;
  private volatile Server server;

  private RedisServer(List<String> args, IntFunction<Server> launcher) {
    this.args = args;
    this.launcher = launcher;
    this.server = launcher.apply(port);
  }

  /** This JVM's common server. Tests that stop, freeze or configure Redis start their own. */
  public static synchronized RedisServer shared() {
    if (shared == null) {
      shared = start();
    }
    return shared;
  }

  /** A server of one's own, as in {@code start("--maxmemory", "2mb")}. */
  public static RedisServer start(String... extraArgs) {
    List<String> args = withoutSnapshots(extraArgs);
    if (chosenProgram().isEmpty() && Container.engineAnswers()) {
      return new RedisServer(args, port -> Container.start("redis:7", port, 6379, Map.of(), args));
    }
    return process(extraArgs);
  }

  /** Nodes that must reach each other on loopback are always processes. */
  static RedisServer process(String... extraArgs) {
    return process(Scratch.directory("redis"), withoutSnapshots(extraArgs));
  }

  static RedisServer sentinel(String... configuration) {
    Path directory = Scratch.directory("sentinel");
    Path file = Scratch.write(directory.resolve("sentinel.conf"), configuration);
    return process(directory, List.of(file.toString(), "--sentinel"));
  }

  private static RedisServer process(Path directory, List<String> args) {
    Path program = Programs.find(chosenProgram().orElse("redis-server"), "redis-server");
    return new RedisServer(
        args,
        port -> {
          List<String> all = new ArrayList<>(args);
          all.addAll(List.of("--bind", Ports.HOST, "--port", String.valueOf(port)));
          Child child = new Child(Programs.command(program, all).directory(directory.toFile()));
          child.awaitPort(port);
          return child;
        });
  }

  private static Optional<String> chosenProgram() {
    return Settings.get("redis.program");
  }

  private static List<String> withoutSnapshots(String... extraArgs) {
    List<String> args = new ArrayList<>(List.of("--save", ""));
    args.addAll(List.of(extraArgs));
    return args;
  }

  public String host() {
    return Ports.HOST;
  }

  public int port() {
    return port;
  }

  /** {@code host:port}. */
  public String address() {
    return host() + ":" + port;
  }

  /**
   * Runs one command. The reply's elements come one to a line, nil is empty, and an error is its
   * text.
   */
  public String cli(String... command) {
    List<List<String>> commands = new ArrayList<>();
    int password = args.indexOf("--requirepass") + 1;
    if (password > 0) {
      commands.add(List.of("AUTH", args.get(password)));
    }
    commands.add(List.of(command));
    return RedisCli.send(port, commands).strip();
  }

  /** kill -9. */
  public void stop() {
    server.kill();
  }

  /** Kills it if it runs, and starts it again on the same port. */
  public void restart() {
    stop();
    server = launcher.apply(port);
  }

  /** Its connections stay open, and nothing answers. */
  public void freeze() {
    server.freeze();
  }

  public void thaw() {
    server.thaw();
  }

  /** Stops it, unless it is the shared one, which lasts as long as the JVM. */
  @Override
  public void close() {
    if (!equals(shared)) {
      stop();
    }
  }
}
