package dev.idempotent.compatibility.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.Child;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Programs;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** One setup of the application, on one version of the library, as its clients see it. */
record Instance(int port, Child jvm) {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE);
  }

  CompletableFuture<Answer> begin(Request request) {
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(URI.create("http://" + Ports.HOST + ":" + port + request.path()))
            .method(request.method(), BodyPublishers.ofString(request.body()))
            .timeout(PATIENCE);
    request.headers().forEach(builder::header);
    return client
        .sendAsync(builder.build(), BodyHandlers.ofString())
        .thenApply(reply -> new Answer(reply.statusCode(), reply.headers(), reply.body()))
        .exceptionally(
            failure -> {
              throw unanswered(request, failure);
            });
  }

  /** The output names the version, and the threads show where a request is stuck. */
  private AssertionError unanswered(Request request, Throwable failure) {
    Path jstack = Path.of(System.getProperty("java.home"), "bin", "jstack");
    String threads = jvm.isAlive() ? Programs.run(jstack, String.valueOf(jvm.pid())) : "";
    return new AssertionError(
        "No answer to %s on port %d of:%n%s%n%s"
            .formatted(request.path(), port, jvm.output(), threads),
        failure);
  }

  Answer send(Request request) {
    return begin(request).join();
  }

  /** Sends it until the first call's end is in the store, which may be just after its response. */
  Answer retry(Request request) {
    return await()
        .until(() -> send(request), answer -> !answer.outcome().equals("request_in_progress"));
  }

  String get(String path) {
    return send(Request.get(path)).assertSuccess().body();
  }

  /** How often a guarded method has started here. */
  int runs() {
    return Integer.parseInt(get("/work/runs"));
  }

  /** The answers to a call, and to a request that was made while the call ran. */
  record Overlap(Answer call, Answer meanwhile) {}

  /** Keeps the request's method running here until {@code meanwhile} has its answer. */
  Overlap whileRunning(Request request, Supplier<Answer> meanwhile) {
    int before = runs();
    CompletableFuture<Answer> call;
    Answer other;
    get("/work/hold");
    try {
      call = begin(request);
      await().until(() -> call.isDone() || runs() > before);
      assertThat(call).as("the first call, which should be running").isNotDone();
      other = meanwhile.get();
    } finally {
      get("/work/resume");
    }
    return new Overlap(call.join(), other);
  }
}
