package dev.idempotent.spring.sameness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.InMemoryIdempotencyStore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Mono;

/** Runs a subclass's tests against the same handlers on Spring MVC or on WebFlux. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
abstract class BothStacks {

  static final String DUPLICATE = "duplicate_request";

  private static final AtomicInteger RUNS = new AtomicInteger();

  ConfigurableApplicationContext app;

  abstract TestApp application();

  static TestApp onMvc(Class<?>... beans) {
    return TestApp.of(beans).withClock().withMvc().properties("server.shutdown=immediate");
  }

  static TestApp onWebFlux(Class<?>... beans) {
    return TestApp.of(beans)
        .withClock()
        .web(WebApplicationType.REACTIVE)
        .properties("server.shutdown=immediate", "spring.reactor.netty.shutdown-quiet-period=0")
        .with(
            "NettyReactiveWebServer",
            "HttpHandler",
            "WebFlux",
            "ErrorWebFlux",
            "Codecs",
            "Jackson");
  }

  /** What a handler answers: something else on each run. */
  static String run() {
    return "run " + RUNS.incrementAndGet();
  }

  static Mono<String> runLater() {
    return Mono.fromSupplier(BothStacks::run);
  }

  /** Asserts that the handler ran for this request, and returns its answer. */
  String runs(Sent request) {
    String next = "run " + (RUNS.get() + 1);
    assertThat(request.to(app)).isEqualTo(next);
    return next;
  }

  @BeforeAll
  void start() {
    app = application().start();
  }

  /** One application at a time, since all Netty servers of a JVM share their event loops. */
  void whileRunning(TestApp other, Runnable test) {
    stop();
    try {
      app = other.start();
      test.run();
    } finally {
      stop();
      start();
    }
  }

  /** A completion that is still on its way would bring its key back. */
  @BeforeEach
  void forgetAllKeys() {
    TestApp.settledStore(app);
    app.getBean(InMemoryIdempotencyStore.class).clear();
  }

  @AfterAll
  void stop() {
    app.close();
  }
}
