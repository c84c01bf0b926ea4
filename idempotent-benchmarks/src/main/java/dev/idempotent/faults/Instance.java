package dev.idempotent.faults;

import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.TcpProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** An application JVM, and the proxy through which clients reach it. */
final class Instance implements AutoCloseable {

  private final int port = Ports.free();
  private final String[] arguments;
  private volatile ChildJvm jvm;
  private volatile CompletableFuture<Void> serving;
  private boolean closed;

  final TcpProxy proxy = TcpProxy.to(Ports.HOST, port);

  Instance(List<String> properties) {
    arguments =
        Stream.concat(properties.stream(), Stream.of("server.port=" + port))
            .map(property -> "--" + property)
            .toArray(String[]::new);
    jvm = ChildJvm.start(LedgerApplication.class, arguments);
    serving = CompletableFuture.runAsync(() -> supervise(0), task -> new Thread(task).start());
  }

  /** A frozen instance counts as up, as it would between two health checks. */
  boolean isUp() {
    return serving.isDone();
  }

  /** Returns the JVM once it serves requests. */
  ChildJvm ready() {
    serving.join();
    return jvm;
  }

  /** Does not wait for the new JVM. */
  void killAndRestart() {
    restart();
    serving = CompletableFuture.runAsync(() -> supervise(3), task -> new Thread(task).start());
  }

  /** An instance that meets a database fault as it starts gives up. */
  private void supervise(int retries) {
    try {
      jvm.awaitPort(port);
    } catch (IllegalStateException gaveUp) {
      if (retries == 0) {
        throw gaveUp;
      }
      restart();
      supervise(retries - 1);
    }
  }

  private synchronized void restart() {
    jvm.kill();
    if (!closed) {
      jvm = ChildJvm.start(LedgerApplication.class, arguments);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    proxy.close();
    jvm.close();
  }
}
