package dev.idempotent.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** A server in a container of the local Docker engine, published on a loopback port. */
final class Container implements Server {
  private final GenericContainer<?> container;

  private Container(GenericContainer<?> container) {
    this.container = container;
  }

  static Container start(
      String image, int port, int innerPort, Map<String, String> env, List<String> command) {
    GenericContainer<?> container = new GenericContainer<>(image);
    container.withEnv(env).withExposedPorts(innerPort);
    container.setPortBindings(List.of(Ports.HOST + ":" + port + ":" + innerPort));
    container.setCommand(command.toArray(String[]::new));
    container.start();
    return new Container(container);
  }

  /** Testcontainers is slow and loud in finding no engine, so it is asked only if one may exist. */
  static boolean engineAnswers() {
    if (Tier.isQuick() || Settings.get("test.servers").filter("programs"::equals).isPresent()) {
      return false;
    }
    boolean mayExist =
        System.getenv("DOCKER_HOST") != null
            || Stream.of("/var", System.getProperty("user.home") + "/.docker")
                .anyMatch(base -> Files.exists(Path.of(base, "run", "docker.sock")));
    return mayExist && DockerClientFactory.instance().isDockerAvailable();
  }

  @Override
  public void kill() {
    container.stop();
  }

  @Override
  public void freeze() {
    container.getDockerClient().pauseContainerCmd(container.getContainerId()).exec();
  }

  @Override
  public void thaw() {
    container.getDockerClient().unpauseContainerCmd(container.getContainerId()).exec();
  }
}
