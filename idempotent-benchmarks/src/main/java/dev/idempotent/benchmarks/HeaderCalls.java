package dev.idempotent.benchmarks;

import java.io.IOException;
import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Requests to the {@link HeaderHandlers}, each thread on a connection of its own. */
@State(Scope.Thread)
public class HeaderCalls {

  /** Connections outlast a round, which would else measure how fast they are accepted. */
  private static final Queue<HttpConnection> IDLE = new ConcurrentLinkedQueue<>();

  private static volatile String body = "";

  private final HttpConnection connection = IDLE.remove();

  /** Sets up the next rounds, and returns the size of their body. */
  static int prepare(int connections, int lines) throws IOException {
    while (!IDLE.isEmpty()) {
      IDLE.remove().close();
    }
    int port = Rig.APP.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    String line = "{\"no\":\"" + Rig.freshOrder().no() + "\",\"cents\":4200}";
    body = "{\"lines\":[" + String.join(",", Collections.nCopies(lines, line)) + "]}";
    for (int i = 0; i < connections; i++) {
      IDLE.add(new HttpConnection(port));
    }
    return body.length();
  }

  @TearDown
  public void keepConnection() {
    IDLE.add(connection);
  }

  @Benchmark
  public void oneCommand() throws IOException {
    connection.post("/one-command", "Request-Key: " + Rig.freshOrder().no(), body);
  }

  @Benchmark
  public void twoCommands() throws IOException {
    connection.post("/two-commands", "Request-Key: " + Rig.freshOrder().no(), body);
  }

  @Benchmark
  public void header() throws IOException {
    connection.post("/header", "Idempotency-Key: " + Rig.freshOrder().no(), body);
  }
}
