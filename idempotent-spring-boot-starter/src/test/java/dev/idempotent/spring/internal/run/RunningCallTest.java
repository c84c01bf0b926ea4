package dev.idempotent.spring.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentCall;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The code inside a guarded call finds that call, and no code outside it does. */
class RunningCallTest {

  private static final String NONE = "none";
  private static ConfigurableApplicationContext app;
  private static Outer outer;

  private final String key = UUID.randomUUID().toString();

  @BeforeAll
  static void start() {
    app = TestApp.of(Outer.class, Inner.class, Handlers.class).withClock().withMvc().start();
    outer = app.getBean(Outer.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void theInnermostCallIsCurrentUntilItEnds() {
    assertThat(outer.nested(key)).containsExactly("outer", "inner", "outer", "outer");
    assertThat(onThread()).isEqualTo(NONE);
  }

  @Test
  void aBlockIsCurrent() {
    assertThat(
            app.getBean(Idempotency.class).operation("block").call(key, RunningCallTest::onThread))
        .isEqualTo("block");
    assertThat(onThread()).isEqualTo(NONE);
  }

  @Test
  void anAsyncMethodIsCurrentOnItsOwnThread() {
    assertThat(outer.async(key).join()).isEqualTo("async");
  }

  @Test
  void aCallableIsCurrentWhereItRuns() throws Exception {
    Callable<String> work = outer.callable(key);

    assertThat(onThread()).isEqualTo(NONE);
    assertThat(work.call()).isEqualTo("callable");
    assertThat(onThread()).isEqualTo(NONE);
  }

  @Test
  void theCallOfAPublisherIsInItsContextOnAnyThread() {
    assertThat(outer.reactive(key).concatWith(inContext()).collectList().block())
        .containsExactly("reactive", "innerMono", "reactive", NONE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"value", "callable", "mono"})
  void theCallOfAHandlerWithTheHeaderIsCurrent(String kind) {
    assertThat(new Http(TestApp.url(app)).post("/" + kind, "{}", "Idempotency-Key", key).body())
        .isEqualTo("header-" + kind);
  }

  private static String onThread() {
    return nameOf(IdempotentCall.find().map(RunningCall.class::cast));
  }

  private static Mono<String> inContext() {
    return Mono.deferContextual(view -> Mono.just(nameOf(view.getOrEmpty(IdempotentCall.class))))
        .subscribeOn(Schedulers.parallel());
  }

  private static String nameOf(Optional<RunningCall> call) {
    return call.map(running -> running.claim().call().operation().name()).orElse(NONE);
  }

  @EnableAsync
  static class Outer {
    @Autowired Inner inner;

    @Idempotent(name = "outer", key = "#key")
    public List<String> nested(String key) {
      List<String> seen = new ArrayList<>(List.of(onThread(), inner.work(key), onThread()));
      assertThatIllegalStateException().isThrownBy(() -> inner.fail(key));
      seen.add(onThread());
      return seen;
    }

    @Async
    @Idempotent(name = "async", key = "#key")
    public CompletableFuture<String> async(String key) {
      return CompletableFuture.completedFuture(onThread());
    }

    @Idempotent(name = "callable", key = "#key")
    public Callable<String> callable(String key) {
      return RunningCallTest::onThread;
    }

    @Idempotent(name = "reactive", key = "#key")
    public Flux<String> reactive(String key) {
      return Flux.concat(inContext(), inner.mono(key), inContext());
    }
  }

  static class Inner {
    @Idempotent(name = "inner", key = "#key")
    public String work(String key) {
      return onThread();
    }

    @Idempotent(name = "failing", key = "#key")
    public void fail(String key) {
      throw new IllegalStateException("declined");
    }

    @Idempotent(name = "innerMono", key = "#key")
    public Mono<String> mono(String key) {
      return inContext();
    }
  }

  @RestController
  static class Handlers {
    @PostMapping("/value")
    @IdempotencyKey(name = "header-value")
    public String value() {
      return onThread();
    }

    @PostMapping("/callable")
    @IdempotencyKey(name = "header-callable")
    public Callable<String> callable() {
      return RunningCallTest::onThread;
    }

    @PostMapping("/mono")
    @IdempotencyKey(name = "header-mono")
    public Mono<String> mono() {
      return inContext();
    }
  }
}
