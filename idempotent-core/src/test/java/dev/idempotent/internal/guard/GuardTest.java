package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.OnDuplicate;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardTest extends GuardFixture {

  @Test
  void aReturnCompletesTheKeyForItsTtl() throws Throwable {
    assertThat(run(call()).get()).isEqualTo("result");
    assertRefused("duplicate_request", run(call()));
    await().until(() -> state() == State.DONE);

    store.millis.addAndGet(TTL.toMillis());

    assertThat(run(call()).get()).isEqualTo("result");
    assertThat(outcomes)
        .containsExactly(Outcome.COMPLETED, Outcome.DUPLICATE_REQUEST, Outcome.COMPLETED);
  }

  @Test
  void anExceptionReleasesTheKey() {
    IOException failure = new IOException();

    assertThatThrownBy(fail(failure)::get).isSameAs(failure);
    assertThat(state()).isNull();
    assertThat(outcomes).containsExactly(Outcome.RELEASED);
  }

  @Test
  void aReturnedFailureReleasesTheKeyButAClassifierThatBreaksDoesNot() throws Throwable {
    Function<Predicate<Object>, Call> classified =
        failed ->
            new Call(operation.build(), KEY, failed, null, CallerTransaction.NONE, code -> "");

    assertThat(run(classified.apply("result"::equals)).get()).isEqualTo("result");
    assertThat(state()).isNull();

    assertThat(run(classified.apply(result -> ((Integer) result) > 0)).get()).isEqualTo("result");
    assertRefused("duplicate_request", run(call()));
  }

  @Test
  void aSilentHolderIsInProgressForThirtySecondsOrForAsLongAsItsLease() {
    store.real.claim(KEY, 1, TTL).join();

    store.millis.set(29_999);
    assertRefused("request_in_progress", run(call()));
    store.millis.set(30_000);
    assertRefused("outcome_unknown", run(call()));
    operation.lease(TTL);
    assertRefused("request_in_progress", run(call()));
  }

  @Test
  void skipNeedsTheFirstCallToBeDone() throws Throwable {
    operation.onDuplicate(OnDuplicate.SKIP).onDuplicate(OnDuplicate.DEFAULT);
    Claim first = claim(call());
    assertRefused("request_in_progress", run(call()));

    first.returned("result").join();

    assertThat(run(call()).get()).isNull();
    assertThat(outcomes).endsWith(Outcome.SKIPPED);
  }

  @Test
  void keepOnLeavesTheOutcomeUnknown() {
    operation.keepOn(List.of(TimeoutException.class));

    assertThat(fail(new IOException(new TimeoutException())).outcome())
        .isEqualTo(Outcome.ABANDONED);
    assertRefused("outcome_unknown", run(call()));
  }

  @Test
  void duplicateOnAnswersAsToADuplicate() {
    operation.duplicateOn(List.of(IOException.class)).keepOn(List.of(Exception.class));

    assertRefused("duplicate_request", fail(new IOException()));
    await().until(() -> state() == State.DONE);
  }

  @Test
  void causesThatFormACycleEnd() {
    operation.keepOn(List.of(TimeoutException.class));
    IOException first = new IOException();
    first.initCause(new IOException(first));

    assertThat(fail(first).outcome()).isEqualTo(Outcome.RELEASED);
  }

  @Test
  void theApplicationsOwnDuplicateKeepsTheKeyButANestedGuardsDoesNot() {
    operation.duplicateOn(List.of(IOException.class));

    for (ErrorCode code : ErrorCode.values()) {
      assertThat(fail(call().wording().error(code, new IOException())).outcome())
          .isEqualTo(Outcome.RELEASED);
    }
    fail(new DuplicateRequestException("Paid last week"));

    await().until(() -> state() == State.DONE);
  }

  @Test
  void aNestedMethodsOwnDuplicateKeepsItsKeyAndReleasesTheOuterOne() {
    Answer outer =
        guard.run(call("outer"), claim -> fail(new DuplicateRequestException("Coupon used")).get());

    assertThat(outer.outcome()).isEqualTo(Outcome.RELEASED);
    assertRefused("duplicate_request", run(call()));
  }

  @Test
  void workThatNeverStartedIsReleasedAndWorkThatNeverEndsIsAbandoned() {
    assertThat(claim(call()).release().join().outcome()).isEqualTo(Outcome.RELEASED);
    assertThat(claim(call()).abandon().join().outcome()).isEqualTo(Outcome.ABANDONED);

    assertThat(state()).isEqualTo(State.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource({
    "COMMITTED, false, DONE",
    "ROLLED_BACK, false,",
    "UNKNOWN, false, UNKNOWN",
    "UNKNOWN, true,"
  })
  void theCallersTransactionDecidesWhenItEnds(
      CallerTransaction.Ending ending, boolean durable, State expected) throws Throwable {
    operation.durable(durable).lease(TTL);
    Map<Entry, Function<CallerTransaction.Ending, CompletableFuture<?>>> enlisted = new HashMap<>();
    CallerTransaction transaction =
        new CallerTransaction() {
          @Override
          public boolean enlist(
              String key, Entry done, Function<Ending, CompletableFuture<?>> settle) {
            return enlisted.put(done, settle) == null;
          }

          @Override
          public Entry enlisted(String key) {
            return enlisted.keySet().stream().findAny().orElse(null);
          }
        };

    assertThat(run(call().in(transaction)).get()).isEqualTo("result");
    assertRefused("duplicate_request", run(call().in(transaction)));
    assertRefused("request_in_progress", run(call()));
    enlisted.values().forEach(settle -> settle.apply(ending).join());

    assertThat(state()).isEqualTo(expected);
  }

  @Test
  void aListenerThatFailsChangesNothing() throws Throwable {
    GuardListener broken =
        new GuardListener() {
          @Override
          public Consumer<Outcome> started(Call call) {
            throw new IllegalStateException("expected by the test");
          }
        };
    try (Guard watched = new Guard(store, TTL, List.of(broken, new GuardListener() {}, recorder))) {
      assertThat(watched.run(call(), claim -> "result").get()).isEqualTo("result");
    }
    assertThat(outcomes).containsExactly(Outcome.COMPLETED);
  }

  @Test
  void aKeyCanBeLookedUpAndForgotten() {
    claim(call());

    assertThat(guard.find(KEY).join()).isPresent();
    assertThat(guard.forget(KEY).join()).isTrue();
    assertThat(guard.forget(KEY).join()).isFalse();
    assertThat(storeCalls).containsExactly("claim", "find", "remove", "remove");
  }
}
