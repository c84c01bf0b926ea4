package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoreTroubleTest extends GuardFixture {

  @Test
  void aStoreThatIsDownRefusesTheCallUnlessItMayProceed() throws Throwable {
    store.down = true;

    Answer refused = run(call());
    assertRefused("store_unavailable", refused);
    assertThatThrownBy(refused::get).hasCauseInstanceOf(IOException.class);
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
    assertThat(claim.release().join().outcome()).isEqualTo(Outcome.RELEASED);

    store.throwing = false;
    await().until(() -> state() == null);
  }

  @Test
  void aClaimThatLandsLateIsTakenBackOnlyAfterItHasLanded() throws InterruptedException {
    timeOutQuickly();
    store.freeze();
    assertRefused("store_unavailable", run(call()));
    assertThat(storeCalls).containsExactly("claim TimeoutException");
    await().during(Duration.ofMillis(300)).until(store.changes::isEmpty);

    store.thaw();

    await().until(() -> !store.changes.isEmpty() && state() == null);
    assertThat(guard.drain(TTL)).isTrue();
  }

  @Test
  void aSlowStoreIsWaitedForUntilTheTimeOut() {
    store.freeze();
    CompletableFuture<Admission> admission = guard.admit(call());
    await().during(Duration.ofMillis(200)).until(() -> !admission.isDone());

    store.thaw();

    assertThat(admission.join()).isInstanceOf(Claim.class);
  }

  @Test
  void aFrozenStoreDoesNotKeepTheResultFromTheCaller() throws Throwable {
    timeOutQuickly();
    operation.lease(TTL);
    Claim claim = claim(call());
    store.freeze();

    assertThat(claim.returned("result").join().get()).isEqualTo("result");

    store.thaw();
    await().until(() -> state() == State.DONE);
    assertThat(lost).isEmpty();
  }

  @Test
  void onlyACompletionThatCanSafelyBeLostIsLeftToTheBackground() {
    Claim plain = claim(call());
    Claim failing = claim(call("failing"));
    operation.lease(TTL);
    Claim leased = claim(call("leased"));
    store.freeze();

    assertThat(plain.returned("result")).isDone();
    assertThat(failing.threw(new IOException())).isNotDone();
    assertThat(leased.returned("result")).isNotDone();
  }

  @Test
  void backgroundCompletionsShareBatches() throws InterruptedException {
    IntStream.range(0, 5_000).forEach(i -> run(call("k" + i)));

    assertThat(guard.drain(TTL)).isTrue();
    assertThat(store.changes).hasSize(5_000);
    assertThat(store.batches).hasValueLessThan(1_000);
  }

  @Test
  void duringAnOutageOneWriteProbesForAllAndAfterItAllAreWritten() {
    List<Claim> claims = IntStream.range(0, 1_000).mapToObj(i -> claim(call("k" + i))).toList();
    store.down = true;
    claims.forEach(claim -> claim.release().join());

    await().until(() -> store.changes.size() > 1_002);
    assertThat(store.changes).hasSizeLessThan(1_500);
    store.down = false;

    await().until(() -> IntStream.range(0, 1_000).allMatch(i -> store.peek("k" + i).isEmpty()));
  }

  @Test
  void aCompletionThatCannotBeWrittenWhileItsClaimLivesIsALostClaim() throws InterruptedException {
    operation.lease(Duration.ofSeconds(1));
    Claim claim = claim(call());
    store.down = true;

    claim.returned("result").join();

    await().until(() -> lost.contains(KEY));
    assertThat(guard.drain(TTL)).isTrue();
  }

  @Test
  void aRunningCallIsRenewedThroughAFailureAndNoLongerOnceItHasEnded() {
    operation.ttl(Duration.ofMillis(1));
    Claim claim = claim(call());
    store.down = true;
    await().until(() -> !store.changes.isEmpty());
    store.down = false;

    store.millis.set(900);
    await().until(() -> store.peek(KEY).orElseThrow().silence().isZero());
    assertThat(guard.running()).isOne();
    assertThat(store.changes)
        .allMatch(
            change ->
                change.state() == State.RUNNING && change.ttl().equals(Duration.ofSeconds(1)));

    claim.release().join();
    int sent = store.changes.size();
    await().during(Duration.ofMillis(500)).until(() -> store.changes.size() <= sent + 1);
    assertThat(guard.running()).isZero();
    assertThat(lost).isEmpty();
  }

  @Test
  void aClaimIsRenewedBeforeItRunsOutAndAtMostThreeTimesInItsLife() {
    Duration lease = Duration.ofSeconds(3);
    operation.lease(lease);
    long start = System.nanoTime();
    claim(call());

    await().atMost(lease).until(() -> !store.changes.isEmpty());
    await().until(() -> store.changes.size() > 1);

    int renewals = store.changes.size();
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThan(lease.dividedBy(3).multipliedBy(renewals));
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
  void aLongClaimIsNotRenewedBeforeItsTime() {
    claim(call());

    await().during(Duration.ofMillis(300)).until(store.changes::isEmpty);
  }

  @Test
  void aRenewalFindsALostClaimAndReportsItOnce() {
    operation.lease(Duration.ofSeconds(1));
    Claim claim = claim(call());
    store.real.clear();

    await().until(() -> lost.contains(KEY));
    claim.returned("result").join();

    assertThat(lost).containsExactly(KEY);
    assertThat(state()).isNull();
  }

  @Test
  void aCompletionFindsALostClaim() {
    Claim claim = claim(call());
    store.real.clear();

    claim.returned("result").join();

    await().until(() -> lost.contains(KEY));
  }

  @Test
  void aKeyForgottenBeforeItsCompletionIsWrittenIsNoLostClaim() throws InterruptedException {
    run(call());

    guard.forget(KEY).join();

    assertThat(guard.drain(TTL)).isTrue();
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
      claim.returned(null).join();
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
    claim.abandon().join();
    store.real.clear();
    store.real.claim(KEY, 1, TTL).join();
    store.down = false;

    assertRefused("request_in_progress", run(call()));
  }

  @Test
  void drainingWaitsForRunningCallsAndThenForTheirWrites() throws InterruptedException {
    Claim claim = claim(call());
    assertThat(guard.drain(Duration.ofMillis(50))).isFalse();

    claim.returned("result").join();

    assertThat(guard.drain(Duration.ZERO)).isTrue();
    assertThat(state()).isEqualTo(State.DONE);
  }

  @Test
  void closingStopsRenewals() {
    operation.lease(Duration.ofSeconds(1));
    claim(call());

    guard.close();

    await().during(Duration.ofMillis(600)).until(() -> storeCalls.size() == 1);
  }

  @Test
  void closingLeavesNobodyWaiting() {
    claim(call());
    operation.waitFor(TTL);
    CompletableFuture<Admission> waiting = guard.admit(call());
    store.freeze();
    CompletableFuture<Admission> claiming = guard.admit(call("other"));

    guard.close();

    assertRefused("request_in_progress", waiting.getNow(null));
    assertRefused("store_unavailable", claiming.getNow(null));
    assertThatThrownBy(((Answer) claiming.join())::get)
        .hasRootCauseMessage("The application has shut down");
    store.thaw();
    assertRefused("store_unavailable", run(call("later")));
  }
}
