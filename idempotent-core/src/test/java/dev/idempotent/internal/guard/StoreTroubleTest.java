package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoreTroubleTest extends GuardFixture {

  /** Long enough for one write to find the store back, and for the others to follow. */
  private static final Duration RETRIES = Duration.ofMillis(200);

  @Test
  void aStoreThatIsDownRefusesTheCallUnlessItMayProceed() throws Throwable {
    store.down = true;

    assertThat(assertRefused("store_unavailable", run(call())))
        .hasCauseInstanceOf(IOException.class);
    time.tick();
    assertThat(storeCalls).startsWith("claim IOException");

    operation.proceedOnStoreFailure(true);
    assertThat(run(call()).get()).isEqualTo("result");
    assertThat(outcomes).containsExactly(Outcome.STORE_UNAVAILABLE, Outcome.UNGUARDED);
  }

  @Test
  void aStoreThatThrowsIsOneThatIsDown() {
    Claim claim = claim(call());
    store.throwing = true;

    assertRefused("store_unavailable", run(call("other")));
    assertThat(end(claim, Ending.NEVER_STARTED).outcome()).isEqualTo(Outcome.RELEASED);

    store.throwing = false;
    time.advance(RETRIES);
    assertThat(state()).isNull();
  }

  @Test
  void aClaimThatLandsLateIsTakenBackOnlyAfterItHasLanded() throws InterruptedException {
    store.freeze();
    CompletableFuture<Admission> admission = guard.admit(call());
    time.advance(TIMEOUT);
    assertRefused("store_unavailable", now(admission));
    time.advance(TTL);
    assertThat(storeCalls).containsExactly("claim TimeoutException");
    assertThat(store.changes).isEmpty();

    store.thaw();

    assertThat(state()).isEqualTo(State.RUNNING);
    time.advance(RETRIES);
    assertThat(state()).isNull();
    assertThat(guard.drain(Duration.ZERO)).isTrue();
  }

  @Test
  void aSlowStoreIsWaitedForUntilTheTimeOut() {
    store.freeze();
    CompletableFuture<Admission> admission = guard.admit(call());
    time.advance(TIMEOUT.minus(Ticker.TICK.multipliedBy(3)));
    assertThat(admission).isNotDone();

    store.thaw();

    assertThat(now(admission)).isInstanceOf(Claim.class);
  }

  @Test
  void aFrozenStoreDoesNotKeepTheResultFromTheCaller() throws Throwable {
    operation.lease(TTL);
    Claim claim = claim(call());
    store.freeze();

    CompletableFuture<Answer> answer = claim.end(RETURNED);
    time.advance(TIMEOUT);
    assertThat(now(answer).get()).isEqualTo("result");

    store.thaw();
    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(state()).isEqualTo(State.DONE);
    assertThat(lost).isEmpty();
  }

  @Test
  void onlyACompletionThatCanSafelyBeLostIsLeftToTheBackground() {
    Claim plain = claim(call());
    Claim failing = claim(call("failing"));
    operation.lease(TTL);
    Claim leased = claim(call("leased"));
    store.freeze();

    assertThat(plain.end(RETURNED)).isDone();
    assertThat(failing.end(Ending.threw(new IOException()))).isNotDone();
    assertThat(leased.end(RETURNED)).isNotDone();
  }

  @Test
  void backgroundCompletionsShareBatches() throws InterruptedException {
    IntStream.range(0, 5_000).forEach(i -> run(call("k" + i)));

    assertThat(guard.drain(TTL)).isTrue();
    assertThat(store.changes).hasSize(5_000);
    assertThat(store.batches).hasValueLessThan(100);
  }

  @Test
  void duringAnOutageOneWriteProbesForAllAndAfterItAllAreWritten() {
    List<Claim> claims = IntStream.range(0, 1_000).mapToObj(i -> claim(call("k" + i))).toList();
    store.down = true;
    claims.forEach(claim -> end(claim, Ending.NEVER_STARTED));

    time.advanceMillis(300);
    assertThat(store.changes).hasSize(1_003);
    store.down = false;

    time.advance(RETRIES);
    assertThat(IntStream.range(0, 1_000)).allMatch(i -> store.peek("k" + i).isEmpty());
  }

  @Test
  void aCompletionThatCannotBeWrittenWhileItsClaimLivesIsALostClaim() throws InterruptedException {
    operation.lease(Duration.ofSeconds(1));
    Claim claim = claim(call());
    store.down = true;

    end(claim, RETURNED);

    time.advanceMillis(999);
    assertThat(lost).isEmpty();
    time.advance(RETRIES);
    assertThat(lost).containsExactly(KEY);

    store.down = false;
    assertThat(guard.drain(TTL)).isTrue();
    assertThat(state()).isEqualTo(State.DONE);
    assertThat(lost).containsExactly(KEY);
  }

  @Test
  void anOutcomeIsGivenUpWhenItsTtlHasPassed() throws InterruptedException {
    operation.lease(Duration.ofSeconds(1));
    Claim claim = claim(call());
    store.down = true;
    end(claim, RETURNED);

    time.advance(TTL.plus(RETRIES));

    assertThat(guard.drain(Duration.ZERO)).isTrue();
  }

  @Test
  void aRunningCallIsRenewedThroughAFailureAndNoLongerOnceItHasEnded() {
    operation.ttl(Duration.ofMillis(1));
    Claim claim = claim(call());
    store.down = true;
    time.advanceMillis(340);
    assertThat(store.changes).hasSize(1);
    store.down = false;

    time.advanceMillis(200);
    assertThat(store.peek(KEY).orElseThrow().silence()).isZero();
    time.advanceMillis(10_000);
    assertThat(state()).isEqualTo(State.RUNNING);
    assertThat(guard.running()).isOne();
    assertThat(store.changes)
        .allMatch(
            change ->
                change.state() == State.RUNNING && change.ttl().equals(Duration.ofSeconds(1)));

    end(claim, Ending.NEVER_STARTED);
    int sent = store.changes.size();
    time.advanceMillis(10_000);
    assertThat(store.changes).hasSize(sent);
    assertThat(guard.running()).isZero();
    assertThat(lost).isEmpty();
  }

  @Test
  void aClaimIsRenewedThreeTimesInItsLife() {
    operation.lease(Duration.ofSeconds(3));
    claim(call());

    time.advanceMillis(2_999);
    assertThat(store.changes).hasSize(2);
    time.advanceMillis(1);
    assertThat(store.changes).hasSize(3);
    assertThat(state()).isEqualTo(State.RUNNING);
  }

  @Test
  void ownerTokensUseAll64Bits() {
    long seenSet = 0;
    long seenClear = 0;
    for (int i = 0; i < 200; i++) {
      claim(call("k" + i));
      long owner = store.peek("k" + i).orElseThrow().owner();
      seenSet |= owner;
      seenClear |= ~owner;
    }

    assertThat(seenSet & seenClear).isEqualTo(-1);
  }

  @Test
  void aLongClaimIsRenewedAfterTenSecondsAndNotBefore() {
    claim(call());

    time.advanceMillis(9_999);
    assertThat(store.changes).isEmpty();
    time.advanceMillis(1);
    assertThat(store.changes).hasSize(1);
  }

  @Test
  void aRenewalFindsALostClaimAndReportsItOnce() {
    operation.lease(Duration.ofSeconds(1));
    Claim claim = claim(call());
    store.real.clear();

    time.advanceMillis(1_000);
    assertThat(lost).containsExactly(KEY);
    end(claim, RETURNED);
    time.tick();
    assertThat(lost).containsExactly(KEY);
    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void aCompletionFindsALostClaim() throws InterruptedException {
    Claim claim = claim(call());
    store.real.clear();

    end(claim, RETURNED);

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(lost).containsExactly(KEY);
  }

  @Test
  void aKeyForgottenBeforeItsCompletionIsWrittenIsNoLostClaim() throws InterruptedException {
    run(call());
    assertThat(store.changes).isEmpty();

    now(guard.forget(KEY));

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(store.changes).extracting(Change::state).containsExactly(State.DONE);
    assertThat(state()).isNull();
    assertThat(lost).isEmpty();
  }

  @Test
  void resultsWaitingForARetryAreDroppedPast64MegabytesButTheirKeysComplete()
      throws InterruptedException {
    operation.lease(TTL);
    byte[] result = new byte[20 << 20];
    List<Claim> claims = IntStream.range(0, 5).mapToObj(i -> claim(call("k" + i))).toList();
    store.down = true;
    for (Claim claim : claims) {
      claim.found(new Entry(State.DONE, 0, Duration.ZERO, result));
      end(claim, RETURNED);
    }

    store.down = false;

    assertThat(guard.drain(TTL)).isTrue();
    assertThat(IntStream.range(0, 5).mapToObj(i -> store.peek("k" + i).orElseThrow()))
        .allMatch(entry -> entry.state() == State.DONE)
        .filteredOn(entry -> entry.result().length > 0)
        .hasSize(3);
  }

  @Test
  void anUnwrittenCompletionSaysNothingOfAnotherHolder() {
    Claim claim = claim(call());
    store.down = true;
    end(claim, Ending.UNSEEN);
    store.real.clear();
    store.real.claim(KEY, 1, TTL).join();
    store.down = false;

    assertRefused("request_in_progress", run(call()));
  }

  @Test
  void drainingWaitsForRunningCallsAndThenForTheirWrites() throws InterruptedException {
    Claim claim = claim(call());
    assertThat(guard.drain(Duration.ofSeconds(1))).isFalse();
    assertThat(time.elapsed()).hasSeconds(1);

    end(claim, RETURNED);

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void drainingEndsAsSoonAsTheLastCallHas() throws InterruptedException {
    Claim claim = claim(call());
    time.schedule(() -> end(claim, RETURNED), Duration.ofSeconds(1));

    assertThat(guard.drain(TTL)).isTrue();

    assertThat(time.elapsed()).isBetween(Duration.ofMillis(1_000), Duration.ofMillis(1_100));
  }

  @Test
  void drainingGivesUpOnAWriteAfterTheStoresTimeOut() throws InterruptedException {
    run(call());
    store.down = true;

    assertThat(guard.drain(TTL)).isFalse();

    assertThat(time.elapsed()).isBetween(TIMEOUT, TIMEOUT.plusMillis(100));
  }

  @Test
  void closingStopsRenewals() {
    operation.lease(Duration.ofSeconds(1));
    claim(call());

    guard.close();
    time.advanceMillis(1_000);

    assertThat(store.changes).isEmpty();
  }

  @Test
  void closingLeavesNobodyWaiting() {
    claim(call());
    operation.waitFor(TTL);
    CompletableFuture<Admission> waiting = guard.admit(call());
    store.freeze();
    CompletableFuture<Admission> claiming = guard.admit(call("other"));

    guard.close();

    assertRefused("request_in_progress", now(waiting));
    assertThat(assertRefused("store_unavailable", now(claiming)))
        .hasRootCauseMessage("The application has shut down");
    store.thaw();
    assertRefused("store_unavailable", run(call("later")));
  }
}
