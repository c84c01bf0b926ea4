package dev.idempotent.servers;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This JVM's RabbitMQ broker. */
public final class RabbitServer {
  private static @Nullable RabbitServer shared;

  private final int port = Ports.free();

  private RabbitServer() {
    if (Container.engineAnswers()) {
      Container.start("rabbitmq:3", port, 5672, Map.of(), List.of("rabbitmq-server"));
    } else {
      startProgram(port);
    }
  }

  public static synchronized RabbitServer shared() {
    if (shared == null) {
      shared = new RabbitServer();
    }
    return shared;
  }

  public String host() {
    return Ports.HOST;
  }

  public int port() {
    return port;
  }

  public String username() {
    return "guest";
  }

  public String password() {
    return "guest";
  }

  private static void startProgram(int port) {
    ProcessBuilder command =
        Programs.command(Programs.find("rabbitmq-server", "rabbitmq-server"), List.of());
    Path directory = Scratch.directory("rabbitmq");
    Path configuration =
        Scratch.write(
            directory.resolve("rabbitmq.conf"),
            "listeners.tcp.1 = " + Ports.HOST + ":" + port,
            "distribution.listener.interface = " + Ports.HOST);
    Map<String, String> env = command.directory(directory.toFile()).environment();
    env.put("HOME", directory.toString());
    env.put("ERL_EPMD_PORT", String.valueOf(startPortMapper()));
    env.put("ERL_EPMD_ADDRESS", Ports.HOST);
    env.put("ERL_FLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}");
    env.put("RABBITMQ_NODENAME", "rabbit@localhost");
    env.put("RABBITMQ_DIST_PORT", String.valueOf(Ports.free()));
    env.put("RABBITMQ_CONFIG_FILE", configuration.toString());
    env.put("RABBITMQ_CONF_ENV_FILE", directory + "/none");
    env.put("RABBITMQ_ENABLED_PLUGINS_FILE", directory + "/plugins");
    env.put("RABBITMQ_MNESIA_BASE", directory + "/data");
    env.put("RABBITMQ_LOG_BASE", directory + "/log");
    env.put("RABBITMQ_LOGS", "-");
    // Idle Erlang schedulers spin by default, on cores that the tests need.
    env.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+sbwt none +sbwtdcpu none +sbwtdio none");
    new Child(command).awaitLine("Server startup complete");
  }

  /** Left to itself, Erlang starts one that listens everywhere and outlives the broker. */
  private static int startPortMapper() {
    int port = Ports.free();
    Path epmd = Programs.find("epmd", "rabbitmq-server");
    Programs.start(epmd, "-address", Ports.HOST, "-port", String.valueOf(port)).awaitPort(port);
    return port;
  }
}
