package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.OnDuplicate;
import dev.idempotent.store.State;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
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
    time.tick();
    time.advance(TTL.minusMillis(1));
    assertThat(state()).isEqualTo(State.DONE);

    time.advanceMillis(1);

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
            new Call(
                operation.build(),
                KEY,
                List.of(),
                failed,
                null,
                CallerTransaction.NONE,
                code -> "");

    assertThat(run(classified.apply("result"::equals)).get()).isEqualTo("result");
    assertThat(state()).isNull();

    assertThat(run(classified.apply(result -> ((Integer) result) > 0)).get()).isEqualTo("result");
    assertRefused("duplicate_request", run(call()));
  }

  @Test
  void aSilentHolderIsInProgressForThirtySecondsOrForAsLongAsItsLease() {
    store.real.claim(KEY, 1, TTL).join();

    time.advanceMillis(29_999);
    assertRefused("request_in_progress", run(call()));
    time.advanceMillis(1);
    assertRefused("outcome_unknown", run(call()));
    operation.lease(TTL);
    assertRefused("request_in_progress", run(call()));
  }

  @Test
  void skipNeedsTheFirstCallToBeDone() throws Throwable {
    operation.onDuplicate(OnDuplicate.SKIP).onDuplicate(OnDuplicate.DEFAULT);
    Claim first = claim(call());
    assertRefused("request_in_progress", run(call()));

    end(first, RETURNED);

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
    time.tick();
    assertThat(state()).isEqualTo(State.DONE);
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

    time.tick();
    assertThat(state()).isEqualTo(State.DONE);
  }

  @ParameterizedTest
  @CsvSource({
    "COMMITTED, false, DONE, COMPLETED",
    "COMMITTED, true, DONE, COMPLETED",
    "CALLER_ROLLED_BACK, false, , RELEASED",
    "IN_DOUBT, false, UNKNOWN, ABANDONED",
    "IN_DOUBT, true, , RELEASED"
  })
  void theCallersTransactionDecidesWhenItEnds(
      Fact ending, boolean durable, State expected, Outcome reported) throws Throwable {
    operation.durable(durable).lease(TTL);
    IdentityHashMap<byte[], Function<Fact, CompletableFuture<?>>> enlisted =
        new IdentityHashMap<>();
    CallerTransaction transaction =
        new CallerTransaction() {
          @Override
          public boolean enlist(
              String key, byte[] done, Function<Fact, CompletableFuture<?>> settle) {
            return enlisted.put(done, settle) == null;
          }

          @Override
          public byte[] enlisted(String key) {
            return enlisted.keySet().stream().findAny().orElse(null);
          }
        };

    assertThat(run(call().in(transaction)).get()).isEqualTo("result");
    assertRefused("duplicate_request", run(call().in(transaction)));
    assertRefused("request_in_progress", run(call()));
    enlisted.values().forEach(settle -> now(settle.apply(ending)));

    assertThat(state()).isEqualTo(expected);
    time.tick();
    assertThat(outcomes)
        .containsExactly(Outcome.DUPLICATE_REQUEST, Outcome.REQUEST_IN_PROGRESS, reported);
  }

  @Test
  void workThatCommittedOnItsOwnDoesNotWaitForTheCallersTransaction() {
    operation.lease(TTL);
    Claim claim = claim(call().in((key, done, settle) -> true));
    claim.learn(Fact.COMMITTED);

    end(claim, RETURNED);

    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void aKeyCanBeLookedUpAndForgotten() {
    claim(call());

    assertThat(now(guard.find(KEY))).isPresent();
    assertThat(now(guard.forget(KEY))).isTrue();
    assertThat(now(guard.forget(KEY))).isFalse();
    time.tick();
    assertThat(storeCalls).containsExactly("claim", "find", "remove", "remove");
  }
}
