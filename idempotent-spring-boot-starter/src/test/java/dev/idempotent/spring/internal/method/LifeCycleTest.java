package dev.idempotent.spring.internal.method;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.ResultClassifier;
import dev.idempotent.spring.test.IdempotencyClock;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.AliasFor;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.ResponseEntity;
import org.springframework.validation.BindingResult;
import org.springframework.validation.MapBindingResult;

class LifeCycleTest {

  private static ConfigurableApplicationContext app;
  private static Orders orders;

  private final String id = UUID.randomUUID().toString();
  private final AtomicInteger runs = new AtomicInteger();
  private final Runnable count = runs::incrementAndGet;
  private final Gate gate = new Gate();

  @BeforeAll
  static void start() {
    app = TestApp.of(Orders.class, CardPayments.class, Classifier.class).start();
    orders = app.getBean(Orders.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void of64RacingCallsOneRuns() throws InterruptedException {
    CyclicBarrier together = new CyclicBarrier(64);
    Callable<Throwable> call =
        () -> {
          together.await();
          return catchThrowable(() -> orders.place(id, count));
        };
    ExecutorService threads = Executors.newFixedThreadPool(64);
    List<Future<Throwable>> outcomes = threads.invokeAll(Collections.nCopies(64, call));
    threads.shutdown();

    assertThat(runs).hasValue(1);
    assertThat(outcomes)
        .extracting(Future::get)
        .filteredOn(DuplicateRequestException.class::isInstance)
        .hasSize(63);
  }

  @Test
  void aCallRightAfterTheFirstIsToldThatItIsDoneNotThatItIsRunning() {
    for (int i = 0; i < 200; i++) {
      String each = id + i;
      orders.place(each, () -> {});
      assertRefused("duplicate_request", () -> orders.place(each, () -> {}));
    }
  }

  @Test
  @Tag("server")
  void theKeyIsReadableAndCompletesWithTheDefaultTtl() {
    orders.place(id, () -> {});

    await().until(() -> RedisServer.shared().cli("GET", key("place")).matches("1:D:[0-9a-f]{16}"));
    assertThat(Integer.parseInt(RedisServer.shared().cli("TTL", key("place")))).isBetween(270, 300);
  }

  @Test
  void aRejectedDuplicateLeavesTheKeyToItsHolder() {
    CompletableFuture<Void> a = gate.holding(() -> orders.place(id, gate::pass));

    assertRefused("request_in_progress", () -> orders.place(id, count));
    assertRefused("request_in_progress", () -> orders.place(id, count));
    gate.open();
    a.join();

    assertRefused("duplicate_request", () -> orders.place(id, count));
    assertThat(runs).hasValue(0);
  }

  @Test
  void aHolderThatLostItsKeyDoesNotReleaseTheNextHolders() {
    CompletableFuture<Void> a =
        gate.holding(
            () ->
                orders.place(
                    id,
                    () -> {
                      gate.pass();
                      throw new IllegalStateException();
                    }));
    assertThat(TestApp.store(app).remove(key("place")).join()).isTrue();
    Gate second = new Gate();
    CompletableFuture<Void> b = second.holding(() -> orders.place(id, second::pass));

    gate.open();
    assertThatThrownBy(a::join).hasCauseInstanceOf(IllegalStateException.class);

    assertRefused("request_in_progress", () -> orders.place(id, count));
    second.open();
    b.join();
  }

  @Test
  @Tag("server")
  void anExceptionReachesTheCallerUnchangedAndAnImmediateRetryRuns() {
    for (Throwable failure :
        List.of(
            new IOException(),
            new AssertionError(),
            new CompletionException(new IllegalStateException()))) {
      assertThatThrownBy(() -> orders.fail(id, failure)).isSameAs(failure);
    }
    assertThat(RedisServer.shared().cli("EXISTS", key("fail"))).isEqualTo("0");
  }

  @Test
  @Tag("server")
  void anInterruptedCallReleasesItsKeyAndKeepsTheFlag() {
    assertThatThrownBy(
            () ->
                orders.place(
                    id,
                    () -> {
                      Thread.currentThread().interrupt();
                      throw new IllegalStateException();
                    }))
        .isInstanceOf(IllegalStateException.class);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(RedisServer.shared().cli("EXISTS", key("place"))).isEqualTo("0");
  }

  @Test
  @Tag("slow")
  void workThatOutlastsItsTtlKeepsItsKey() {
    // Renewals come in real time, but the key ages only here, so no pause can make it expire.
    try (var clocked = TestApp.of(Orders.class).withClock().start()) {
      Orders timed = clocked.getBean(Orders.class);
      String key = TestApp.prefix(clocked) + Orders.class.getName() + ".brief:" + id;
      CompletableFuture<Void> first = gate.holding(() -> timed.brief(id, gate::pass));

      for (int i = 0; i < 4; i++) {
        clocked.getBean(IdempotencyClock.class).advance(Duration.ofMillis(900));
        assertRefused("request_in_progress", () -> timed.brief(id, count));
        await()
            .until(() -> TestApp.store(clocked).find(key).join().orElseThrow().silence().isZero());
      }
      gate.open();
      first.join();

      assertRefused("duplicate_request", () -> timed.brief(id, count));
      assertThat(runs).hasValue(0);
    }
  }

  @Test
  void theTtlCountsFromTheEndOfTheWork() {
    try (var clocked = TestApp.of(Orders.class).withClock().start()) {
      Orders timed = clocked.getBean(Orders.class);
      IdempotencyClock clock = clocked.getBean(IdempotencyClock.class);
      timed.place(id, () -> clock.advance(Duration.ofMinutes(2)));

      clock.advance(Duration.ofSeconds(299));
      assertRefused("duplicate_request", () -> timed.place(id, count));

      clock.advance(Duration.ofSeconds(1));
      timed.place(id, count);
      assertThat(runs).hasValue(1);
    }
  }

  @Test
  @Tag("server")
  void aLeaseBoundsTheClaimAndCompletionRaisesItToTheTtlBeforeReturning() {
    orders.leased(
        id,
        () ->
            assertThat(Integer.parseInt(RedisServer.shared().cli("TTL", key("leased"))))
                .isBetween(1, 20));

    assertThat(Integer.parseInt(RedisServer.shared().cli("TTL", key("leased"))))
        .isBetween(3500, 3600);
  }

  @Test
  @Tag("server")
  void aHolderSilentForThirtySecondsHasAnUnknownOutcomeUntilSomeoneFreesItsKey() {
    RedisServer.shared().cli("SET", key("place"), "1:R:00000000000000ff:300000", "PX", "290000");
    assertRefused("request_in_progress", () -> orders.place(id, count));

    RedisServer.shared().cli("PEXPIRE", key("place"), "270000");
    assertThat(assertRefused("outcome_unknown", () -> orders.place(id, count)).getRetryAfter())
        .isNull();

    app.getBean(Idempotency.class).forget(Orders.class.getName() + ".place:" + id);
    orders.place(id, count);
    assertThat(runs).hasValue(1);
  }

  @Test
  void keepOnMatchesACauseAndLeavesTheOutcomeUnknown() {
    Throwable timeout = new IllegalStateException(new TimeoutException());

    assertThatThrownBy(() -> orders.fail(id, timeout)).isSameAs(timeout);
    assertRefused("outcome_unknown", () -> orders.fail(id, timeout));
  }

  @Test
  void duplicateOnCompletesTheKeyAndAnswersAsToADuplicate() {
    Throwable violation = new DuplicateKeyException("orders_pkey");

    assertThat(assertRefused("duplicate_request", () -> orders.fail(id, violation)))
        .hasCause(violation);
    assertThat(assertRefused("duplicate_request", () -> orders.fail(id, violation))).hasNoCause();
  }

  @Test
  void aDuplicateThatTheApplicationReportsKeepsTheKey() {
    Throwable own = new DuplicateRequestException("Paid last week");

    assertThatThrownBy(() -> orders.fail(id, own)).isSameAs(own);
    assertThat(assertRefused("duplicate_request", () -> orders.fail(id, own))).isNotSameAs(own);
  }

  @Test
  void aNestedGuardsRejectionReleasesTheOuterKeyOnly() {
    orders.leased(id, () -> {});

    assertRefused("duplicate_request", () -> orders.place(id, () -> orders.leased(id, count)));

    orders.place(id, count);
    assertRefused("duplicate_request", () -> orders.leased(id, count));
    assertThat(runs).hasValue(1);
  }

  @Test
  void returnedFailuresReleaseTheKey() {
    for (Object failure :
        List.of(
            ResponseEntity.badRequest().build(),
            ResponseEntity.status(599).build(),
            new Result(false),
            ResponseEntity.ok(new Result(false)),
            "again")) {
      assertThat(orders.answer(id, failure)).isSameAs(failure);
    }

    orders.answer(id, ResponseEntity.status(302).body(new Result(true)));
    assertRefused("duplicate_request", () -> orders.answer(id, null));
  }

  @Test
  void aFormWithErrorsReleasesTheKey() {
    BindingResult rejected = new MapBindingResult(Map.of(), "form");
    rejected.reject("bad");

    orders.submit(id, rejected);
    orders.submit(id, new MapBindingResult(Map.of(), "form"));

    assertRefused("duplicate_request", () -> orders.submit(id, rejected));
  }

  @Test
  void aReleaseIfThatBreaksCostsNeitherTheResultNorTheKey() {
    assertThat(orders.brokenReleaseIf(id)).isNull();
    assertRefused("duplicate_request", () -> orders.brokenReleaseIf(id));
  }

  @Test
  void skipReturnsQuietlyOnlyOnceTheFirstCallIsDone() {
    CompletableFuture<Void> first = gate.holding(() -> orders.notifyOnce(id, gate::pass));
    assertRefused("request_in_progress", () -> orders.notifyOnce(id, count));
    gate.open();
    first.join();

    orders.notifyOnce(id, count);

    assertThat(runs).hasValue(0);
  }

  @Test
  void onlyAFalseConditionLiftsTheGuard() {
    orders.sometimes(null, false, count);
    orders.sometimes(null, false, count);
    orders.sometimes(id, true, count);

    assertRefused("duplicate_request", () -> orders.sometimes(id, null, count));
    assertThat(runs).hasValue(3);
  }

  @Test
  void methodsHaveNamespacesOfTheirOwnUnlessTheyShareAName() {
    orders.place(id, count);
    orders.leased(id, count);
    orders.composed(id);

    assertRefused("duplicate_request", () -> app.getBean(CardPayments.class).pay(id));
    assertThat(runs).hasValue(2);
  }

  private String key(String method) {
    return TestApp.prefix(app) + Orders.class.getName() + "." + method + ":" + id;
  }

  record Result(boolean ok) {}

  static class Classifier implements ResultClassifier {
    @Override
    public boolean isFailure(Object result) {
      return result instanceof Result outcome && !outcome.ok();
    }
  }

  @Retention(RetentionPolicy.RUNTIME)
  @Idempotent(name = "pay")
  @interface PaysOnce {
    @AliasFor(annotation = Idempotent.class, attribute = "key")
    String value();
  }

  interface Payments<T> {
    @Idempotent(name = "pay", key = "#reference")
    void pay(T reference);
  }

  static class CardPayments implements Payments<String> {
    @Override
    public void pay(String renamed) {}
  }

  static class Orders {
    @Idempotent(key = "#id")
    void place(String id, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#id", ttl = 1)
    void brief(String id, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#p0", ttl = 1, timeUnit = TimeUnit.HOURS, lease = "${lease:20}")
    void leased(String id, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#id", onDuplicate = OnDuplicate.SKIP)
    void notifyOnce(String id, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#id", condition = "#guarded")
    void sometimes(String id, Boolean guarded, Runnable work) {
      work.run();
    }

    @Idempotent(
        key = "#id",
        keepOn = TimeoutException.class,
        duplicateOn = DuplicateKeyException.class)
    void fail(String id, Throwable failure) throws Throwable {
      throw requireNonNull(failure);
    }

    @Idempotent(key = "#id", releaseIf = "#result == 'again'")
    Object answer(String id, Object answer) {
      return answer;
    }

    @Idempotent(key = "#id", releaseIf = "#result.empty")
    String brokenReleaseIf(String id) {
      return null;
    }

    @Idempotent
    void submit(String id, BindingResult binding) {}

    @PaysOnce("#id")
    void composed(String id) {}
  }
}
