package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** With the timer gone no time-out ends a wait, so nothing may start to wait. */
class ClosedGuardTest extends GuardFixture {

  @Test
  void aCallThatEndsAfterwardsGetsItsResultAlthoughTheStoreIsSilent() throws Throwable {
    operation.lease(TTL);
    Claim claim = claim(call());
    guard.close();
    store.freeze();

    assertThat(end(claim, RETURNED).get()).isEqualTo("result");
  }

  @Test
  void aCallThatFindsItsKeyGoneAfterwardsGetsItsResultAndClaimsNothing() throws Throwable {
    operation.lease(TTL);
    Claim claim = claim(call());
    guard.close();
    store.real.clear();

    assertThat(end(claim, RETURNED).get()).isEqualTo("result");
    assertThat(store.claims).hasValue(1);
  }

  @Test
  void aDuplicateThatWasAboutToWaitGivesUpAtOnce() {
    Ticker ticker = new Ticker(time);
    Waiters waiters = new Waiters(new TimedStore(store, TIMEOUT, ticker, recorder), ticker, 1);
    Entry running = new Entry(State.RUNNING, 1, Duration.ZERO, Receipt.NONE);
    waiters.close();

    assertThat(now(waiters.await(KEY, running, ticker.now() + TTL.toNanos()))).contains(running);
  }
}
