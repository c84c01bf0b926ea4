package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that is silent, slow or forgetful, and more callers than there is room for. */
class PressureTest extends GuardFixture {

  @Test
  void afterThreeTimeOutsCallsAreRefusedUnsentUntilTheStoreAnswersAProbe() {
    store.freeze();
    for (int i = 0; i < 3; i++) {
      assertThat(guard.isStoreAvailable()).isTrue();
      CompletableFuture<Admission> admission = guard.admit(call("k" + i));
      assertThat(admission).isNotDone();
      time.advance(TIMEOUT);
    }

    assertThat(assertRefused("store_unavailable", run(call())))
        .hasCauseInstanceOf(NotSentException.class);
    assertThat(now(guard.admitAll(List.of(call())))).singleElement().isInstanceOf(Answer.class);
    assertThat(guard.find(KEY)).isCompletedExceptionally();
    assertThat(store.claims).hasValue(3);
    assertThat(guard.isStoreAvailable()).isFalse();

    time.advance(TTL);
    store.thaw();
    time.advanceMillis(250);
    assertThat(guard.isStoreAvailable()).isTrue();
    assertThat(run(call()).outcome()).isEqualTo(Outcome.COMPLETED);
    assertThat(store.changes)
        .as("no take-back of what was never sent")
        .noneMatch(change -> change.key().equals(KEY));
  }

  @Test
  void failuresThatCostNoTimeRefuseNobody() {
    store.down = true;
    IntStream.range(0, 10).forEach(i -> assertRefused("store_unavailable", run(call())));
    assertThat(guard.isStoreAvailable()).isFalse();

    store.down = false;

    assertThat(run(call()).outcome()).isEqualTo(Outcome.COMPLETED);
    assertThat(guard.isStoreAvailable()).isTrue();
  }

  @Test
  void aStoreOfferedThriceItsCapacityStillServesNearThatAndKeepsItsLeases() {
    operation.lease(Duration.ofSeconds(3));
    Claim leased = claim(call());
    store.serveInTurn(time, Duration.ofMillis(3), Duration.ZERO);

    List<CompletableFuture<Admission>> calls = offer(1, 10_000);

    // A claim and its completion take 6 ms, so 1,666 calls are all that fit in.
    assertThat(calls).filteredOn(PressureTest::ran).hasSizeGreaterThan(1_500);
    assertThat(storeCalls.stream().filter(command -> command.endsWith("TimeoutException")).count())
        .isZero();
    assertThat(lost).isEmpty();
    assertThat(store.peek(leased.call().key())).isPresent();
  }

  @Test
  void aStoreThatIsOnlyFarAwayServesEverybody() {
    store.serveInTurn(time, Duration.ZERO, Duration.ofMillis(1_100));

    assertThat(offer(20, 500)).allMatch(PressureTest::ran);
  }

  @Test
  void aCompletionTakesBackAKeyThatIsGoneButNotOneThatAnotherHas() throws InterruptedException {
    Claim gone = claim(call());
    Claim unknown = claim(call("unknown"));
    Claim taken = claim(call("taken"));
    store.real.clear();
    store.real.claim("taken", 1, TTL).join();

    end(gone, RETURNED);
    end(unknown, Ending.UNSEEN);
    end(taken, RETURNED);

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertRefused("duplicate_request", run(call()));
    assertRefused("outcome_unknown", run(call("unknown")));
    assertThat(store.peek("taken").orElseThrow())
        .returns(1L, Entry::owner)
        .returns(State.RUNNING, Entry::state);
    assertThat(lost).containsExactlyInAnyOrder(KEY, "unknown", "taken");
  }

  @Test
  void aKeyThatIsForgottenWhileItsCallRunsStaysFree() throws InterruptedException {
    Claim claim = claim(call());
    now(guard.forget(KEY));

    end(claim, RETURNED);

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(state()).isNull();
  }

  @Test
  void aMarkThatAnotherInstanceForgetsAtOnceStaysFree() throws InterruptedException {
    Claim mark = claim(call());
    mark.leaveIfGone();
    end(mark, RETURNED);

    store.real.clear();

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(state()).isNull();
  }

  @Test
  void aForgetThatFailsLeavesTheRunningCallItsKey() throws InterruptedException {
    Claim claim = claim(call());
    store.down = true;
    assertThat(guard.forget(KEY)).isCompletedExceptionally();
    store.down = false;

    end(claim, RETURNED);

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void aCallerWaitsOneTimeOutAtMostForItsKeyToBeRestored() {
    operation.lease(TTL);
    Claim claim = claim(call());
    store.real.clear();
    store.serveInTurn(time, Duration.ZERO, TIMEOUT.dividedBy(4).multipliedBy(3));

    CompletableFuture<Answer> answer = claim.end(RETURNED);
    time.advance(TIMEOUT);

    assertThat(answer).isDone();
    time.advance(TIMEOUT.multipliedBy(2));
    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void anOutageLetsNoDuplicateOfThisInstancesOwnCallsProceed() {
    operation.proceedOnStoreFailure(true);
    Claim claim = claim(call());
    store.down = true;

    assertRefused("request_in_progress", run(call()));
    end(claim, RETURNED);
    assertRefused("duplicate_request", run(call()));
    assertThat(now(guard.admitAll(List.of(call(), call())))).allMatch(Answer.class::isInstance);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWaiterWhoseSecondClaimFailsIsStillADuplicate(boolean batch) {
    operation.proceedOnStoreFailure(true).waitFor(Duration.ofSeconds(1));
    store.real.claim(KEY, 1, TTL).join();
    CompletableFuture<Admission> waiter =
        batch ? guard.admitAll(List.of(call())).thenApply(all -> all.get(0)) : guard.admit(call());

    store.real.clear();
    time.tick();
    store.down = true;
    time.advanceMillis(1_100);

    assertRefused("request_in_progress", now(waiter));
  }

  @Test
  void waitersPastTheBoundAreRefusedAtOnce() {
    Guard bounded = new Guard(store, TIMEOUT, 2, List.of(), time);
    operation.waitFor(TTL);
    Claim first = (Claim) now(bounded.admit(call()));
    List<CompletableFuture<Admission>> waiters =
        List.of(bounded.admit(call()), bounded.admit(call()));

    assertRefused("request_in_progress", now(bounded.admit(call())));
    assertRefused("request_in_progress", now(bounded.admitAll(List.of(call()))).get(0));
    assertThat(bounded.waiting()).isEqualTo(2);

    end(first, RETURNED);
    time.advanceMillis(200);
    waiters.forEach(waiter -> assertRefused("duplicate_request", now(waiter)));
    assertThat(bounded.waiting()).isZero();
  }

  @Test
  void onceADurableRowHasCommittedItsCompletionIsSentButNotAwaited() {
    operation.durable(true);
    Claim committed = claim(call());
    Claim uncommitted = claim(call("other"));
    committed.learn(Fact.COMMITTED);
    store.freeze();

    assertThat(committed.end(RETURNED)).isDone();
    assertThat(uncommitted.end(RETURNED)).isNotDone();
    assertThat(store.changes).hasSize(2);
  }

  /** Starts calls so many milliseconds apart, ends each at once, and lets the store catch up. */
  private List<CompletableFuture<Admission>> offer(int gap, int count) {
    List<CompletableFuture<Admission>> calls = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      calls.add(
          guard
              .admit(call("k" + i))
              .thenCompose(
                  admission ->
                      admission instanceof Claim claim
                          ? claim.end(RETURNED).thenApply(Admission.class::cast)
                          : completedFuture(admission)));
      time.advanceMillis(gap);
    }
    time.advanceMillis(5_000);
    return calls;
  }

  private static boolean ran(CompletableFuture<Admission> call) {
    return ((Answer) now(call)).outcome() == Outcome.COMPLETED;
  }
}
