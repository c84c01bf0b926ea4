package dev.idempotent.spring.internal.run;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.TestApp;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Single;
import io.vavr.control.Try;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.reactivestreams.Publisher;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Other libraries' ways to say "this failed" and "this is done". */
class OtherResultTypesTest {

  private static ConfigurableApplicationContext app;
  private static Methods methods;

  private final Job job = new Job();

  @BeforeAll
  static void start() {
    app = TestApp.of(Methods.class).withClock().start();
    methods = app.getBean(Methods.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  static Stream<Named<Function<String, Publisher<?>>>> reactiveTypes() {
    return Stream.of(
        Named.of("Single", id -> methods.single(id).toFlowable()),
        Named.of("Completable", id -> methods.completable(id).toFlowable()),
        Named.of("Flowable", id -> methods.flowable(id)),
        Named.of("Flow.Publisher", id -> JdkFlowAdapter.flowPublisherToFlux(methods.flow(id))));
  }

  @ParameterizedTest
  @MethodSource("reactiveTypes")
  void theKeyIsHeldUntilTheWorkEndsAndFollowsItsOutcome(Function<String, Publisher<?>> method) {
    CompletableFuture<?> first = Flux.from(method.apply(job.id)).then().toFuture();
    CompletableFuture<String> work = job.started();
    assertRefused("request_in_progress", () -> Flux.from(method.apply(job.id)).blockLast());

    job.quick();
    work.completeExceptionally(new IllegalStateException("declined"));
    assertThatThrownBy(first::join).hasRootCauseMessage("declined");
    Flux.from(method.apply(job.id)).blockLast();

    assertRefused("duplicate_request", () -> Flux.from(method.apply(job.id)).blockLast());
    assertThat(job.runs()).isEqualTo(2);
  }

  static Stream<Object> failures() {
    return Stream.of(Try.failure(new IllegalStateException()), new IllegalStateException());
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aReturnedFailureFreesTheKey(Object failure) {
    assertThat(methods.give(job.id, failure)).isSameAs(failure);
    assertThat(methods.give(job.id, Try.success("paid"))).isEqualTo(Try.success("paid"));

    assertRefused("duplicate_request", () -> methods.give(job.id, failure));
  }

  static class Methods {
    @Idempotent(key = "#id")
    public Single<String> single(String id) {
      return Single.fromCompletionStage(Job.run(id));
    }

    @Idempotent(key = "#id")
    public Completable completable(String id) {
      return Completable.fromCompletionStage(Job.run(id));
    }

    @Idempotent(key = "#id")
    public Flowable<String> flowable(String id) {
      return Flowable.fromCompletionStage(Job.run(id));
    }

    @Idempotent(key = "#id")
    public Flow.Publisher<String> flow(String id) {
      return JdkFlowAdapter.publisherToFlowPublisher(Mono.fromFuture(Job.run(id)));
    }

    @Idempotent(key = "#id")
    public Object give(String id, Object result) {
      return result;
    }
  }
}
