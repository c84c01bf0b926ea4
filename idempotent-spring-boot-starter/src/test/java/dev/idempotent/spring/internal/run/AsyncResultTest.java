package dev.idempotent.spring.internal.run;

import static dev.idempotent.spring.internal.run.Ends.failureOf;
import static dev.idempotent.spring.internal.run.Ends.refusalOf;
import static dev.idempotent.spring.internal.run.Job.soon;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.run.Holders.Kind;
import dev.idempotent.spring.testing.TestApp;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored") // Some tests are about dropped futures.
class AsyncResultTest {

  private static ConfigurableApplicationContext app;
  private static Holders holders;
  private static Others others;

  private final Job job = new Job();

  @BeforeAll
  static void start() {
    app =
        TestApp.of(Holders.class, Others.class, Config.class, Watch.class, Tagging.class)
            .withJdbc()
            .start();
    holders = app.getBean(Holders.class);
    others = app.getBean(Others.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @AfterEach
  void noClaimIsLeft() {
    SecurityContextHolder.clearContext();
    soon().until(() -> app.getBean(Guard.class).running() == 0);
  }

  @ParameterizedTest
  @EnumSource
  void theKeyIsHeldUntilTheWorkEndsAndThenCompleted(Kind kind) {
    CompletableFuture<Object> first = kind.start(holders, job.id);
    job.started();
    assertThat(refusalOf(kind.start(holders, job.id))).isEqualTo("request_in_progress");

    job.started().complete("paid");

    assertThat(first.join()).isEqualTo("paid");
    assertThat(refusalOf(kind.start(holders, job.id))).isEqualTo("duplicate_request");
    assertThat(job.runs()).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aLateFailureReachesTheCallerUnchangedWithTheKeyAlreadyFree(Kind kind) {
    RuntimeException failure = new IllegalStateException("declined");
    CompletableFuture<Object> first = kind.start(holders, job.id);

    job.started().completeExceptionally(failure);

    assertThat(failureOf(first)).isSameAs(failure);
    assertThat(kind.start(holders, job.quick().id).join()).isEqualTo("run 2");
  }

  @ParameterizedTest
  @EnumSource
  void releaseIfSeesTheResultAndNotItsHolder(Kind kind) {
    CompletableFuture<Object> first = kind.start(holders, job.id);

    job.started().complete("no");

    assertThat(first.join()).isEqualTo("no");
    assertThat(kind.start(holders, job.quick().id).join()).isEqualTo("run 2");
  }

  @ParameterizedTest
  @EnumSource
  void aLateDuplicateOnErrorMakesTheCallADuplicate(Kind kind) {
    CompletableFuture<Object> first = kind.start(holders, job.id);

    job.started().completeExceptionally(new ArithmeticException());

    assertThat(refusalOf(first)).isEqualTo("duplicate_request");
    assertThat(refusalOf(kind.start(holders, job.id))).isEqualTo("duplicate_request");
  }

  @ParameterizedTest
  @EnumSource
  void workThatIsItselfCancelledMayStillBeRunning(Kind kind) {
    kind.start(holders, job.id);

    job.started().cancel(false);

    noClaimIsLeft();
    assertThat(refusalOf(kind.start(holders, job.id))).isEqualTo("outcome_unknown");
  }

  @ParameterizedTest
  @EnumSource
  void aMissingKeyIsRefused(Kind kind) {
    assertThat(refusalOf(kind.start(holders, null))).isEqualTo("key_missing");
  }

  @Test
  void aMethodThatThrowsBeforeItReturnsItsFutureReleasesTheKey() {
    assertThatThrownBy(() -> others.broken(job.id)).hasMessage("at once");
    assertThatThrownBy(() -> others.broken(job.id)).hasMessage("at once");
  }

  @Test
  void aCallerWhoCancelsLeavesTheKeyToTheWork() {
    holders.stage(job.id).toCompletableFuture().cancel(true);
    assertThat(refusalOf(Kind.STAGE.start(holders, job.id))).isEqualTo("request_in_progress");

    job.started().complete("paid");

    assertThat(refusalOf(Kind.STAGE.start(holders, job.id))).isEqualTo("duplicate_request");
  }

  @Test
  void aMonoRunsToItsEndWhenItsSubscriberLeaves() {
    Disposable subscription = holders.mono(job.id).subscribe();
    job.started();
    subscription.dispose();
    assertThat(refusalOf(Kind.MONO.start(holders, job.id))).isEqualTo("request_in_progress");

    assertThat(job.started().complete("paid")).isTrue();

    noClaimIsLeft();
    assertThat(refusalOf(Kind.MONO.start(holders, job.id))).isEqualTo("duplicate_request");
  }

  @Test
  void aFluxIsCancelledWithItsSubscriberAndItsOutcomeIsUnknown() {
    assertThat(holders.flux(job.id).blockFirst()).isEqualTo("first");

    noClaimIsLeft();
    assertThat(refusalOf(Kind.FLUX.start(holders, job.id))).isEqualTo("outcome_unknown");
  }

  @Test
  void aPublisherClaimsOnEachSubscriptionAndNotBefore() {
    Mono<String> payment = holders.mono(job.id);
    assertThat(job.runs()).isZero();
    assertThat(keyExists(Holders.class, "mono")).isFalse();

    CompletableFuture<String> retried = payment.retry(1).toFuture();
    job.started();
    job.quick().started().completeExceptionally(new IllegalStateException());

    assertThat(retried.join()).isEqualTo("run 2");
    assertThat(keyExists(Holders.class, "mono")).isTrue();
    assertRefused("duplicate_request", payment::block);
  }

  @Test
  void aClaimThatComesAfterItsSubscriberHasLeftIsReleasedUnused() {
    CompletableFuture<String> first = others.patient(job.id).toFuture();
    job.started();
    long before = finds();
    Disposable waiter = others.patient(job.id).subscribe();
    soon().until(() -> finds() > before);
    waiter.dispose();
    int ended = Watch.OUTCOMES.size();

    job.quick().started().completeExceptionally(new IllegalStateException());

    failureOf(first);
    soon().until(() -> Watch.OUTCOMES.size() >= ended + 2);
    assertThat(others.patient(job.id).block()).isEqualTo("run 2");
  }

  @Test
  void workThatNothingCanEndAnyMoreIsGivenUpAndACallableThatNobodyRunsIsFreed() {
    others.forgotten(job.id);
    others.never(job.id).subscribe();
    others.deferred(job.id);
    holders.callable(job.id);
    soon().until(() -> keyExists(Others.class, "never"));

    soon()
        .until(
            () -> {
              System.gc();
              return app.getBean(Guard.class).running() == 0
                  && !keyExists(Holders.class, "callable");
            });

    assertThat(refusalOf(others.forgotten(job.id))).isEqualTo("outcome_unknown");
    assertRefused("outcome_unknown", others.never(job.id)::block);
    assertRefused("outcome_unknown", () -> others.deferred(job.id));
  }

  @Test
  void workThatCanStillEndOutlivesACollection() {
    holders.stage(job.id);
    System.gc();

    assertThat(refusalOf(Kind.STAGE.start(holders, job.id))).isEqualTo("request_in_progress");
    job.started().complete("paid");
  }

  @Test
  void aCallableThatIsRunAgainClaimsAgain() throws Exception {
    Callable<String> payment = holders.callable(job.quick().id);

    assertThat(payment.call()).isEqualTo("run 1");
    assertRefused("duplicate_request", payment::call);
  }

  @Test
  void aDeferredResultSettlesWithoutARequestToo() {
    DeferredResult<String> first = others.deferred(job.id);
    assertRefused("request_in_progress", () -> others.deferred(job.id));
    first.setErrorResult(new IllegalStateException());

    others.deferred(job.id).setResult("paid");

    assertRefused("duplicate_request", () -> others.deferred(job.id));
  }

  @Test
  void asyncVoidWorkIsHeldUntilItFailsAndReleasedAfter() {
    others.fireAndForget(job.id);
    job.started();
    others.fireAndForget(job.id);
    soon().until(() -> Config.UNCAUGHT.containsKey(job.id));
    assertThat(Config.UNCAUGHT.remove(job.id)).isInstanceOf(DuplicateRequestException.class);

    job.quick().started().completeExceptionally(new IllegalStateException("late"));

    soon().until(() -> Config.UNCAUGHT.containsKey(job.id));
    others.fireAndForget(job.id);
    soon().until(() -> job.runs() == 2);
  }

  @Test
  void asyncWorkKnowsItsCallerAlthoughItsThreadDoesNot() {
    logIn("ann");
    others.perCaller(job.quick().id).join();
    assertThat(refusalOf(others.perCaller(job.id))).isEqualTo("duplicate_request");

    logIn("bob");
    assertThat(others.perCaller(job.id).join()).isEqualTo("run 2");
  }

  @Test
  void aPublisherKnowsItsCallerFromTheSubscribersContext() {
    Mono<String> payment = others.monoPerCaller(job.quick().id);
    Function<String, Mono<String>> as =
        name -> payment.contextWrite(ReactiveSecurityContextHolder.withAuthentication(user(name)));

    assertThat(as.apply("ann").block()).isEqualTo("run 1");
    assertThat(as.apply("bob").block()).isEqualTo("run 2");
    assertRefused("duplicate_request", as.apply("ann")::block);
  }

  @Test
  void skipEndsQuietly() {
    others.skippedStage(job.quick().id).join();
    others.skippedStage(job.id).join();
    others.skippedMono(job.id).block();
    others.skippedMono(job.id).block();

    assertThat(job.runs()).isEqualTo(2);
  }

  @Test
  void theApplicationsCodeNeverRunsOnTheStoresOrTheTimersThread() {
    List<String> threads = new CopyOnWriteArrayList<>();
    Runnable note = () -> threads.add(Thread.currentThread().getName());
    CompletableFuture<?> failing =
        holders.stage(job.id).toCompletableFuture().whenComplete((value, error) -> note.run());
    job.started().completeExceptionally(new IllegalStateException());
    soon().until(failing::isDone);
    holders
        .mono(job.quick().id)
        .repeat(1)
        .doOnEach(signal -> note.run())
        .onErrorComplete()
        .blockLast();

    assertThat(threads).hasSize(3);
    threads.addAll(job.threads());
    assertThat(threads).noneMatch(name -> name.matches("(lettuce|idempotent).*"));
  }

  @Test
  void aFutureAskedForOnAnEventLoopDoesNotMakeItWait() {
    Mono.defer(() -> Mono.fromCompletionStage(holders.stage(job.quick().id)))
        .subscribeOn(Schedulers.parallel())
        .block();

    assertThat(job.threads()).singleElement().asString().doesNotStartWith("parallel");
    assertThat(refusalOf(Kind.STAGE.start(holders, job.id))).isEqualTo("duplicate_request");
  }

  @Test
  void anAspectFurtherInStillGetsItsAnnotation() {
    assertThat(others.tagged(job.id).block()).isEqualTo("inner tag");
  }

  @Test
  void aFutureFromATransactionCompletesItsKeyOnlyWithTheCommit() {
    transaction()
        .executeWithoutResult(
            status -> {
              holders.stage(job.quick().id).toCompletableFuture().join();
              assertThat(refusalOf(Kind.STAGE.start(holders, job.id)))
                  .isEqualTo("request_in_progress");
            });

    assertThat(refusalOf(Kind.STAGE.start(holders, job.id))).isEqualTo("duplicate_request");
  }

  @Test
  void aRollbackDoesNotUndoWorkOnAnotherThreadSoItsOutcomeIsUnknown() {
    transaction()
        .executeWithoutResult(
            status -> {
              holders.stage(job.id);
              status.setRollbackOnly();
            });
    assertThat(refusalOf(Kind.STAGE.start(holders, job.id))).isEqualTo("request_in_progress");

    job.started().complete("paid");

    assertThat(refusalOf(Kind.STAGE.start(holders, job.id))).isEqualTo("outcome_unknown");
  }

  @Test
  void aReactiveTransactionReleasesOnRollbackAndCompletesOnCommit() {
    Mono<String> payment = holders.mono(job.quick().id);
    Mono<String> undone = payment.then(Mono.error(new IllegalStateException("later step")));
    assertThatThrownBy(reactiveTransaction().transactional(undone)::block).hasMessage("later step");

    Mono<String> seenFromOutside =
        payment
            .publishOn(Schedulers.boundedElastic())
            .map(paid -> paid + ", " + refusalOf(Kind.MONO.start(holders, job.id)));

    assertThat(reactiveTransaction().transactional(seenFromOutside).block())
        .isEqualTo("run 2, request_in_progress");
    assertRefused("duplicate_request", payment::block);
  }

  @Test
  void toItsOwnReactiveTransactionUncommittedWorkIsDone() {
    Mono<Void> once = others.skippedMono(job.quick().id);

    reactiveTransaction().transactional(once.then(once)).block();

    assertThat(job.runs()).isOne();
  }

  @Test
  void aMonoInACancelledTransactionIsCancelledWithIt() {
    Disposable subscription = reactiveTransaction().transactional(holders.mono(job.id)).subscribe();
    job.started();

    subscription.dispose();

    noClaimIsLeft();
    soon().until(job.started()::isCancelled);
    assertThat(refusalOf(Kind.MONO.start(holders, job.id))).isEqualTo("outcome_unknown");
  }

  private boolean keyExists(Class<?> bean, String method) {
    String key = TestApp.prefix(app) + bean.getName() + "." + method + ":" + job.id;
    return TestApp.store(app).find(key).join().isPresent();
  }

  private static long finds() {
    return Watch.FINDS.get();
  }

  private static TransactionTemplate transaction() {
    return app.getBean(TransactionTemplate.class);
  }

  private static TransactionalOperator reactiveTransaction() {
    return TransactionalOperator.create(new WithoutResource());
  }

  private static void logIn(String name) {
    SecurityContextHolder.getContext().setAuthentication(user(name));
  }

  private static TestingAuthenticationToken user(String name) {
    return new TestingAuthenticationToken(name, "", "ROLE_USER");
  }

  static class Others {
    @Idempotent(key = "#id")
    public CompletableFuture<String> broken(String id) {
      throw new IllegalStateException("at once");
    }

    @Idempotent(key = "#id")
    public CompletableFuture<String> forgotten(String id) {
      return new CompletableFuture<>();
    }

    @Idempotent(key = "#id")
    public Mono<String> never(String id) {
      return Mono.never();
    }

    @Idempotent(key = "#id")
    public DeferredResult<String> deferred(String id) {
      return new DeferredResult<>();
    }

    @Idempotent(key = "#id", waitFor = "60s")
    public Mono<String> patient(String id) {
      return Mono.fromFuture(Job.run(id));
    }

    @Async
    @Idempotent(key = "#id")
    public void fireAndForget(String id) {
      Job.runBlocking(id);
    }

    @Async
    @Idempotent
    public CompletableFuture<String> perCaller(String id) {
      return Job.run(id);
    }

    @Idempotent
    public Mono<String> monoPerCaller(String id) {
      return Mono.fromFuture(Job.run(id));
    }

    @Idempotent(key = "#id", onDuplicate = OnDuplicate.SKIP)
    public CompletableFuture<Void> skippedStage(String id) {
      return CompletableFuture.allOf(Job.run(id));
    }

    @Idempotent(key = "#id", onDuplicate = OnDuplicate.SKIP)
    public Mono<Void> skippedMono(String id) {
      return Mono.fromFuture(Job.run(id)).then();
    }

    @Tagged("tag")
    @Idempotent(key = "#id")
    public Mono<String> tagged(String id) {
      return Mono.just("inner");
    }
  }

  @Retention(RetentionPolicy.RUNTIME)
  @interface Tagged {
    String value();
  }

  @Aspect
  static class Tagging {
    @Around("@annotation(tag)")
    public Object tag(ProceedingJoinPoint call, Tagged tag) throws Throwable {
      return ((Mono<?>) call.proceed()).map(value -> value + " " + tag.value());
    }
  }

  @EnableAsync
  static class Config implements AsyncConfigurer {
    static final Map<Object, Throwable> UNCAUGHT = new ConcurrentHashMap<>();

    @Override
    public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
      return (failure, method, arguments) -> UNCAUGHT.put(arguments[0], failure);
    }
  }

  static class Watch implements GuardListener.OfEveryCall {
    static final Queue<Outcome> OUTCOMES = new ConcurrentLinkedQueue<>();
    static final AtomicInteger FINDS = new AtomicInteger();

    @Override
    public Consumer<Outcome> started(Call call) {
      return OUTCOMES::add;
    }

    @Override
    public void storeCalled(String command, long nanos, Throwable failure) {
      FINDS.addAndGet(command.equals("find") ? 1 : 0);
    }
  }

  /** Spring's real transaction machinery, with no database under it. */
  @SuppressWarnings("serial")
  private static final class WithoutResource extends AbstractReactiveTransactionManager {
    @Override
    protected Object doGetTransaction(TransactionSynchronizationManager manager) {
      return new Object();
    }

    @Override
    protected Mono<Void> doBegin(
        TransactionSynchronizationManager manager, Object transaction, TransactionDefinition how) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doCommit(
        TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doRollback(
        TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
      return Mono.empty();
    }
  }
}
