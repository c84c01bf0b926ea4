package dev.idempotent.spring.endings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.IdempotencyKey;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.reflect.MethodSignature;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.annotation.Order;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/**
 * Spring Framework's {@code @Retryable} stands outside the guard. It should try failed work again,
 * but no answer that another attempt would only repeat.
 */
@ExtendWith(NamedCases.class)
class RetryableTest {

  /** How often each call has come to the guard. */
  private static final Map<String, Integer> ATTEMPTS = new ConcurrentHashMap<>();

  private static final Map<String, Ending> ENDINGS = new ConcurrentHashMap<>();

  @AutoClose
  private static final ConfigurableApplicationContext app =
      Apps.onTomcat(
              Payments.class, CountAttempts.class, Ledger.Beans.class, Apps.transactions(false))
          .start();

  private final Payments payments = app.getBean(Payments.class);
  private final String id = Runs.newId();
  private final Submission request = new Submission(app, Front.KEY_ON_MVC, "/payments", id);

  enum Entry {
    BLOCKING,
    MONO,
    IDEMPOTENCY_KEY
  }

  static Stream<Arguments> finalFailures() {
    return Combinations.of(
        List.of(Entry.values()),
        List.of(Ending.KEEP_ON, Ending.COMMIT_REPLY_LOST, Ending.AFTER_COMMIT_THROWS));
  }

  static Stream<Arguments> ordinaryFailures() {
    return Combinations.of(List.of(Entry.values()), List.of(Ending.THROWS, Ending.COMMIT_REFUSED));
  }

  @ParameterizedTest
  @EnumSource
  void aDuplicateIsAnsweredAtItsFirstAttempt(Entry entry) {
    assertThat(call(entry)).isEqualTo("run 1");

    assertThat(call(entry))
        .isEqualTo(entry == Entry.IDEMPOTENCY_KEY ? "run 1" : "duplicate_request");

    assertThat(ATTEMPTS.get(id)).as("attempts").isEqualTo(2);
  }

  @Test
  void andSoIsAReplay() {
    payments.replay(id);

    assertThat(payments.replay(id)).isEqualTo("run 1");

    assertThat(ATTEMPTS.get(id)).as("attempts").isEqualTo(2);
  }

  @ParameterizedTest
  @MethodSource("finalFailures")
  void anExceptionThatKeepsTheKeyReachesTheCallerItself(Entry entry, Ending ending) {
    ENDINGS.put(id, ending);

    String answer = call(entry);

    assertThat(answer)
        .as("what the caller sees")
        .containsPattern(
            switch (ending) {
              case KEEP_ON -> "The provider did not answer";
              // Spring's reactive transactions replace the callback's exception with their own.
              case AFTER_COMMIT_THROWS ->
                  entry == Entry.MONO
                      ? "The broker is down|synchronization is not active"
                      : "The broker is down";
              default -> "I/O error|Connection (was reset|is closed)|has been closed";
            });
    assertThat(Runs.count(id)).isOne();
    assertThat(Fate.of(() -> retry(entry), () -> Runs.count(id)))
        .isEqualTo(ending == Ending.AFTER_COMMIT_THROWS ? Fate.DONE : Fate.UNKNOWN);
  }

  @ParameterizedTest
  @EnumSource
  void aLaterCallIsToldOfAnUnknownOutcomeAtItsFirstAttempt(Entry entry) {
    ENDINGS.put(id, Ending.KEEP_ON);
    call(entry);
    ATTEMPTS.remove(id);

    assertThat(retry(entry)).isEqualTo("outcome_unknown");

    assertThat(ATTEMPTS.get(id)).as("attempts").isOne();
  }

  @ParameterizedTest
  @MethodSource("ordinaryFailures")
  void anOrdinaryFailureIsStillRetried(Entry entry, Ending ending) {
    ENDINGS.put(id, ending);

    assertThat(call(entry)).isEqualTo("run 2");

    assertThat(app.getBean(Ledger.class).rows(id)).isOne();
    assertThat(retry(entry)).isIn("duplicate_request", Fate.ACCEPTED);
    assertThat(Runs.count(id)).isEqualTo(2);
  }

  /** Returns the result, the code of a refusal, or the message of an exception's root cause. */
  private String call(Entry entry) {
    try {
      return switch (entry) {
        case BLOCKING -> payments.pay(id);
        case MONO -> payments.payAsMono(id).toFuture().join();
        case IDEMPOTENCY_KEY -> request.send().body();
      };
    } catch (RuntimeException failure) {
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
      return cause instanceof IdempotencyException refusal ? refusal.getCode() : cause.getMessage();
    }
  }

  private String retry(Entry entry) {
    return entry == Entry.IDEMPOTENCY_KEY ? request.answer() : call(entry);
  }

  @RestController
  static class Payments {

    @Autowired private Ledger ledger;

    @Retryable(delay = 1)
    @Idempotent(key = "#id", keepOn = ProviderTimeout.class)
    @Transactional
    public String pay(String id) {
      return work(id);
    }

    @Retryable(delay = 1)
    @Idempotent(key = "#id", onDuplicate = OnDuplicate.REPLAY)
    @Transactional
    public String replay(String id) {
      return work(id);
    }

    @Retryable(delay = 1)
    @Idempotent(key = "#id", keepOn = ProviderTimeout.class)
    @Transactional("reactive")
    public Mono<String> payAsMono(String id) {
      return Mono.fromSupplier(() -> Runs.next(id))
          .delayUntil(run -> ledger.writeReactively(id))
          .delayUntil(run -> ledger.prepareReactively(ending(id, run), null))
          .map(run -> end(id, run));
    }

    @PostMapping("/payments")
    @Retryable(delay = 1)
    @IdempotencyKey(keepOn = ProviderTimeout.class)
    @Transactional
    public String handle(@RequestParam String id) {
      return work(id);
    }

    @ExceptionHandler({
      IllegalStateException.class,
      ProviderTimeout.class,
      DataAccessException.class,
      TransactionException.class
    })
    @ResponseStatus(HttpStatus.INTERNAL_SERVER_ERROR)
    public String describe(Exception failure) {
      return NestedExceptionUtils.getMostSpecificCause(failure).getMessage();
    }

    private String work(String id) {
      int run = Runs.next(id);
      ledger.write(id);
      ledger.prepare(ending(id, run), TransactionAspectSupport::currentTransactionStatus);
      return end(id, run);
    }

    private static String end(String id, int run) {
      return ending(id, run).returnOrThrow("run " + run);
    }

    private static Ending ending(String id, int run) {
      return ENDINGS.getOrDefault(id, Ending.RETURNS).ofRun(run);
    }
  }

  /** Counts attempts, from between the retrying advice and the guard. */
  @EnableResilientMethods(proxyTargetClass = true)
  @Aspect
  @Order(1)
  static class CountAttempts {

    @Around("within(*..RetryableTest.Payments) && args(id)")
    public Object count(ProceedingJoinPoint call, String id) throws Throwable {
      Runnable count = () -> ATTEMPTS.merge(id, 1, Integer::sum);
      if (((MethodSignature) call.getSignature()).getReturnType() == Mono.class) {
        return ((Mono<?>) call.proceed()).doOnSubscribe(subscription -> count.run());
      }
      count.run();
      return call.proceed();
    }
  }
}
